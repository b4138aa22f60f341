import { expect, test } from "vitest";
import { finished } from "../steps";
import { REMOTE_RESOURCE_VERSION } from "../model/linkerd-keys";
import { editLink, readWhole, scale } from "@/e2e/scenarios/edits";
import { nodePortPair } from "@/e2e/scenarios/pairs";
import { authorizationPolicy, policyObject, server } from "@/e2e/scenarios/policies";
import { changesSince } from "./changes";
import { focusOn } from "./focus";

const MIRROR = { cluster: "west", namespace: "test", name: "podinfo-east" };

function changesBy(edit, editSnapshot = () => undefined, make = nodePortPair) {
  const pair = make();
  edit(pair);
  const [before, after] = [readWhole(make()), readWhole(pair)];
  editSnapshot(after);
  return finished(changesSince([before], after, focusOn(MIRROR, []))).fields.map(
    (change) => `${change.object.kind} ${change.field}: ${change.before} > ${change.after}`,
  );
}

test("an edit comes before what controllers made of it", () => {
  const [first, ...rest] = changesBy(({ target }) => scale(target, "linkerd-gateway", 0));
  expect(first).toMatch(/^Deployment spec.replicas: .* > 0$/);
  expect(rest).toContainEqual(expect.stringMatching(/^Endpoints subsets/));
});

test("an item put at the head of a list is one change", () => {
  const port = { name: "extra", port: 1 };
  expect(changesBy(({ target }) => target.find("Service", "linkerd-gateway").spec.ports.unshift(port))).toEqual([
    'Service spec.ports[extra]: null > {"name":"extra","port":1}',
  ]);
});

test("a deleted object is a change, and one that was not read is not", () => {
  const remove = ({ target }) => target.remove("Service", "linkerd-gateway");
  expect(changesBy(remove)).toContain("Service : present > null");
  const refuse = ({ clusters }) => (clusters[1].reads = { Service: { state: "forbidden" } });
  expect(changesBy(remove, refuse)).toEqual(["Cluster reading of Service: read > forbidden"]);
});

test("versions, and objects off the path, are left out", () => {
  const changes = changesBy(({ source }) => {
    const { metadata } = source.find("Service", "podinfo-east");
    metadata.resourceVersion = "99";
    metadata.annotations = { ...metadata.annotations, [REMOTE_RESOURCE_VERSION]: "99" };
    source.add({ apiVersion: "v1", kind: "Service", metadata: { name: "other", namespace: "test" } });
  });
  expect(changes).toEqual([]);
});

test("a long value is cut", () => {
  const [change] = changesBy((pair) => editLink(pair, { gatewayIdentity: "x".repeat(5000) }));
  expect(change).toMatch(/^Link spec.gatewayIdentity: .* > x{160}…$/);
});

/** Its authentication is in a namespace that the path does not touch. */
function guardedPair() {
  const pair = nodePortPair();
  pair.target.add(
    server("test", "podinfo", 9898),
    authorizationPolicy("test", "podinfo", { kind: "MeshTLSAuthentication", name: "callers", namespace: "security" }),
    policyObject("MeshTLSAuthentication", "security", "callers", { identities: ["*"] }),
    policyObject("MeshTLSAuthentication", "security", "unused", { identities: ["*"] }),
  );
  return pair;
}

test("a deleted AuthorizationPolicy is named", () => {
  const remove = ({ target }) => target.remove("AuthorizationPolicy", "podinfo");
  expect(changesBy(remove, undefined, guardedPair)).toEqual(["AuthorizationPolicy : present > null"]);
});

test("an edited MeshTLSAuthentication is named, and one that nothing refers to is not", () => {
  const edit = ({ target }) => {
    target.find("MeshTLSAuthentication", "callers").spec.identities = ["nobody"];
    target.find("MeshTLSAuthentication", "unused").spec.identities = ["somebody"];
  };
  expect(changesBy(edit, undefined, guardedPair)).toEqual(["MeshTLSAuthentication spec.identities[0]: * > nobody"]);
});
