import { readFileSync } from "node:fs";
import { IMAGES } from "../lab/images";
import type { MeshLab } from "./mesh-lab";

/** The prober's default image. The lab has no registry, so its own Node.js image takes that name. */
const PROBER_IMAGE = "docker.io/library/node:22-alpine";

/** Pastes every command of a guide into one shell, and gives what they printed. Then it adds the lab's probers. */
export async function followGuide(lab: MeshLab, name: string): Promise<string> {
  await lab.source.nameImage(IMAGES.node.name, PROBER_IMAGE);
  const blocks = readFileSync(`docs/guides/${name}.md`, "utf8").matchAll(/^```sh\n(.*?)^```$/gms);
  await lab.paste(`kubectl --context ${lab.target.name} -n test label service/podinfo mirror.linkerd.io/exported-`);
  const printed = await lab.paste([...blocks].map(([, commands]) => commands).join(""));
  await lab.installProbers();
  return printed;
}
