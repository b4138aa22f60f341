import {
  agreeing,
  asCode,
  create,
  describe,
  diallingsOf,
  dnsNameOf,
  evidence,
  federatedName,
  fix,
  groupBy,
  inquiry,
  isDialled,
  listedAsCode,
  onCallsTo,
  present,
  remove,
  unique,
  uniqueBy,
  workloadOf,
  type ClusterRule,
  type MirrorPath,
} from "./kit";

const MOST_CALLERS = 3;

/** The name that the Service has in the cluster that it comes from. */
function remoteName({ mode, members, exportName, service }: MirrorPath): string | undefined {
  if (mode !== "federated") return exportName.hostname === undefined ? exportName.name : undefined;
  return members.map((member) => member.exportName.name).find((name) => federatedName(name) === service.metadata.name);
}

function isNamedByAPod(mirror: MirrorPath): boolean {
  const name = remoteName(mirror);
  return name !== undefined && isDialled(mirror.source, mirror.service.metadata.namespace, name);
}

export const callerWrongName: ClusterRule = {
  scope: "cluster",
  code: "caller-wrong-name",
  title: "Caller uses the export's name",
  reads: { source: ["Service", "Pod"] },
  showsInCalls: "never",
  check: ({ cluster, mirrors }) =>
    [
      ...groupBy(
        mirrors.filter(isNamedByAPod),
        (mirror) => `${mirror.service.metadata.namespace}/${remoteName(mirror) ?? ""}`,
      ),
    ].flatMap(([wrong, alike]) => {
      const [{ service, namedCaller }] = alike;
      const { namespace } = service.metadata;
      const name = remoteName(alike[0]);
      if (name === undefined || cluster.get("Service", namespace, name)) return [];
      const diallings = uniqueBy(
        diallingsOf(cluster, namespace, name).filter(
          ({ pod }) => namedCaller.length === 0 || namedCaller.includes(pod),
        ),
        ({ pod, setting }) => `${pod.metadata.namespace}/${workloadOf(pod).name}/${setting}`,
      );
      const [first] = diallings;
      if (!first) return [];
      const names = alike.map((mirror) => mirror.service.metadata.name);
      const right = (host: string): string => {
        const labels = host.split(".");
        return labels.with(labels.indexOf(name), service.metadata.name).join(".");
      };
      const callers = unique(diallings.map(({ pod }) => workloadOf(pod).name));
      const alias = { kind: "Service", namespace, name };
      const manifest = {
        apiVersion: "v1",
        kind: "Service",
        metadata: { name, namespace },
        spec: { type: "ExternalName", externalName: dnsNameOf(cluster, service.metadata) },
      };
      return {
        subject: `${cluster.name}/${wrong}`,
        effect: "suspect",
        places: alike.map((mirror) => onCallsTo(mirror, "mirror")),
        summary: `${listedAsCode(callers)} ${agreeing(callers, "is", "are")} configured to call ${asCode(first.host)}. In ${asCode(cluster.name)}, that Service is named ${listedAsCode(names)}.`,
        explanation: `A mirror's name ends with its cluster's name. No Service in ${asCode(cluster.name)} has the name without that suffix, so the DNS lookup fails. Ignore this if the setting is not in use.`,
        evidence: [
          ...diallings
            .slice(0, MOST_CALLERS)
            .map(({ pod, setting, host }) =>
              evidence(cluster, pod, `spec.containers[].dials["${setting}"].host`, host, right(host)),
            ),
          evidence(cluster, service, "metadata.name", service.metadata.name, "the name that callers use"),
        ],
        fixes: [
          first.hostname === undefined &&
            fix(
              `Make ${asCode(name)} an alias of ${asCode(service.metadata.name)}`,
              `Every pod in ${asCode(cluster.name)} that calls ${asCode(name)} then reaches the other cluster.`,
              [
                {
                  steps: [create(cluster, "Add an ExternalName Service that points to the mirror.", manifest)],
                  undo: [remove(cluster, "Delete the ExternalName Service.", alias)],
                },
              ],
              names.length > 1 ? [`Of ${listedAsCode(names)}, the caller wants ${asCode(service.metadata.name)}.`] : [],
            ),
          inquiry("Use the mirror's name", [
            describe(
              cluster,
              `In ${asCode(first.setting)}, change the host to ${asCode(right(first.host))}.`,
              workloadOf(first.pod),
            ),
          ]),
        ].filter(present),
      };
    }),
};
