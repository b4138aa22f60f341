import { expect, test } from "vitest";
import { ClusterView } from "../cluster/view";
import { step } from "../fixes/steps";
import { withoutOwnKubeconfig } from "./commands";

function commandWith(kubeconfig: string | undefined): string {
  const access = { context: "west", kubeconfig };
  const cluster = ClusterView.of({ name: "west", source: "live", reads: {}, objects: [], access });
  return step(cluster, "", [["linkerd", "upgrade"], " | ", ["kubectl", "apply", "-f", "-"]]).command;
}

test.each(["/home/me/config", "/home/my files/it's --context here"])("%s is left out for a colleague", (path) => {
  expect(commandWith(path)).toContain("--kubeconfig");
  expect(withoutOwnKubeconfig(commandWith(path))).toBe(commandWith(undefined));
});
