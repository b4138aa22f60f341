// Holds the stand-in controllers of e2e/scenarios against what the real ones wrote in the recordings.
import { expect, test } from "vitest";
import { workloadOf } from "@/lib/cluster/pods";
import { GATEWAY_SUFFIXES_ENV, MIRRORED_SERVICE, TRUST_ANCHORS_ENV } from "@/lib/model/linkerd-keys";
import { isMeshed, profileNetworks, proxyEnv, proxyIdentity, proxyVersion } from "@/lib/linkerd/proxy";
import { ingest } from "@/lib/ingest/ingest";
import { repairedEndpoints, standInControllers } from "./scenarios/controllers";
import { replays } from "./mesh/replay";

const named = (...names) => replays().filter(({ name }) => names.includes(name));
const ofKind = (objects, wanted) => objects.filter(({ kind }) => kind === wanted);

test.each(
  named(
    "healthy-loadbalancer",
    "healthy-nodeport",
    "healthy-tunnel",
    "address-cluster-ip",
    "gateway-identity",
    "nodeport-report",
    "cluster-domain",
    "link-no-port",
    "address-unresolved",
  ),
)("$name: the stand-in service mirror writes the Endpoints that the real one did", ({ snapshot }) => {
  const [{ objects }] = snapshot.clusters;
  const written = repairedEndpoints(ofKind(objects, "Link")[0], objects, ofKind(objects, "Pod")).map(ingest);
  const essence = ({ metadata: { name, annotations }, subsets }) => ({
    name,
    annotations,
    // This stand-in does not probe, so it never marks an address as not ready.
    subsets: subsets.map(({ addresses, notReadyAddresses, ports }) => [[...addresses, ...notReadyAddresses], ports]),
  });
  const real = written.map(({ metadata }) =>
    ofKind(objects, "Endpoints").find((one) => one.metadata.name === metadata.name),
  );
  expect(real.filter(({ metadata }) => metadata.labels[MIRRORED_SERVICE]).length).toBeGreaterThan(0);
  expect(written.map(essence)).toEqual(real.map(essence));
});

test.each(named("healthy-loadbalancer", "nodeport-report"))(
  "$name: the stand-in injector gives pods the proxies that the real one did",
  ({ snapshot }) => {
    const proxiesOf = (pods) =>
      pods
        .filter(({ metadata }) => metadata.namespace !== "linkerd")
        .map((pod) => [
          workloadOf(pod).name,
          isMeshed(pod),
          proxyVersion(pod),
          proxyIdentity(pod),
          profileNetworks(pod),
          proxyEnv(pod, GATEWAY_SUFFIXES_ENV),
          proxyEnv(pod, TRUST_ANCHORS_ENV),
        ])
        .sort();
    for (const { objects } of snapshot.clusters) {
      const made = standInControllers(objects.filter(({ kind }) => kind !== "Pod")).map(ingest);
      expect(proxiesOf(ofKind(made, "Pod"))).toEqual(proxiesOf(ofKind(objects, "Pod")));
    }
  },
);
