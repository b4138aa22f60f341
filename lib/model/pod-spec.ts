// The fields of a pod, or of a template for one.
import {
  Field,
  flag,
  integer,
  isRecord,
  list,
  optionalList,
  optionalSection,
  requiredText,
  section,
  text,
  type Output,
} from "./fields";

/** Written out for speed, since a proxy alone has some fifty. */
const variable = new Field((raw): { name: string; value?: string } =>
  isRecord(raw) ? { name: requiredText.parse(raw.name), value: text.parse(raw.value) } : { name: "" },
);

/** A Service that a container is set up to call, and the variable or flag that names it. */
const dialledName = section({ setting: requiredText, host: requiredText });

/** Only the port: a probe's command, path and headers can hold secrets. */
const probedPort = optionalSection({ port: integer });
const probe = optionalSection({ httpGet: probedPort, tcpSocket: probedPort, grpc: probedPort });

const container = section({
  name: requiredText,
  image: requiredText,
  command: list(requiredText),
  args: list(requiredText),
  env: list(variable),
  ports: list(section({ name: text, containerPort: integer, hostPort: integer })),
  readinessProbe: probe,
  livenessProbe: probe,
  startupProbe: probe,
  volumeMounts: optionalList(section({ name: requiredText, mountPath: requiredText, subPath: text })),
  dials: optionalList(dialledName),
});

const volume = section({
  name: requiredText,
  configMap: optionalSection({
    name: requiredText,
    items: optionalList(section({ key: requiredText, path: requiredText })),
  }),
  secret: optionalSection({}),
});

/** Arguments and variables can hold secrets. A kind that has this section needs a case in `maskObject`. */
export const podSpec = section({
  containers: list(container),
  initContainers: list(container),
  nodeName: text,
  serviceAccountName: text,
  hostNetwork: flag,
  hostname: text,
  subdomain: text,
  volumes: optionalList(volume),
  hostAliases: optionalList(section({ hostnames: list(requiredText) })),
});

export type DialledName = Output<typeof dialledName>;
export type Container = Output<typeof container>;
export type PodSpec = Output<typeof podSpec>;
