// Faults in what the Link's controller and the control plane depend on.
import { test } from "vitest";
import { MULTICLUSTER } from "../scenarios/cluster";
import { kubectl, patchLink, restart, scale } from "./commands";
import { link } from "./linking";
import { mendedBy, RecordingLab } from "./recorder";

const lab = new RecordingLab({}, async (own) => {
  await link(own, { gateway: "LoadBalancer" });
  await own.expect({ requests: "pass" });
});
const { source, target } = lab;

test("a failure threshold that is no number", async () => {
  await lab.paste(
    `${patchLink(lab, { probeSpec: { failureThreshold: "three" } })}; ${restart(source, MULTICLUSTER, lab.controller)}`,
  );
  await lab.podsReady();
  await lab.record("link-threshold-unparsed", {
    fault: "The Link's failure threshold is no number",
    requests: "pass",
    alive: false,
    ...mendedBy("link-version-skew"),
  });
});

test("the Link's credentials are deleted", async () => {
  await lab.paste(`${kubectl(source, MULTICLUSTER)} delete secret/cluster-credentials-east`);
  await lab.paste(restart(source, MULTICLUSTER, lab.controller));
  await lab.podsReady();
  await lab.record("credentials-deleted", {
    fault: "The Link's credentials were deleted",
    requests: "pass",
    alive: "either",
    ...mendedBy("credentials-missing"),
  });
});

test.each([
  ["destination-down", source],
  ["destination-down-target", target],
])("%s", async (name, cluster) => {
  await lab.change(
    scale(cluster, "linkerd", "linkerd-destination", 0),
    scale(cluster, "linkerd", "linkerd-destination", 1),
  );
  await lab.podsReady();
  await lab.expect({ requests: "fail", alive: "either" });
  await lab.expectHangingCalls({});
  await lab.record(name, {
    load: [],
    fault: `The destination controller of the ${cluster === source ? "calling" : "target"} cluster has no pod`,
    requests: "fail",
    alive: "either",
    ...mendedBy("destination-failing"),
  });
});

test("a controller that may not take its Lease", async () => {
  const bindings = `${kubectl(source, MULTICLUSTER)} get rolebindings -l mirror.linkerd.io/cluster-name=east -o yaml`;
  const saved = source.main.file(
    "bindings.yaml",
    (await lab.paste(bindings)).replace(/^ *(resourceVersion|uid): .*\n/gm, ""),
  );
  await lab.change(`kubectl --context west delete -f ${saved}`, `kubectl --context west create -f ${saved}`);
  await lab.paste(`${restart(source, MULTICLUSTER, lab.controller)}; sleep 80`);
  await lab.record("controller-no-rights", {
    fault: "The controller's RoleBinding was deleted",
    codes: ["controller-failing"],
    requests: "pass",
    alive: "either",
  });
});

test("an issuer with ten days left", async () => {
  const flags = await lab.identityFlags(target, lab.root, new Date(Date.now() + 10 * 86_400_000));
  await lab.paste(`linkerd --context east upgrade --force ${flags} | kubectl --context east apply -f -`);
  await lab.podsReady();
  await lab.injectorReady(target);
  await lab.paste(restart(target, MULTICLUSTER, "linkerd-gateway"));
  await lab.podsReady();
  await lab.record("issuer-expiring", {
    fault: "The target's issuer has ten days left",
    codes: ["certificate-expired"],
    requests: "pass",
  });
});
