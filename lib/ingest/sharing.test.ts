import { expect, test } from "vitest";
import { ingest } from "./ingest";

function pod(name, labels, image = "web:1") {
  const metadata = { name, namespace: "shop", labels, ownerReferences: [{ kind: "ReplicaSet", name: "web-1" }] };
  return ingest({ kind: "Pod", metadata, spec: { containers: [{ name: "app", image }] } });
}

test("the pods of a workload hold their equal parts once", () => {
  const [one, other] = [pod("a", { app: "web" }), pod("b", { app: "web" })];
  expect(other.spec.containers).toBe(one.spec.containers);
  expect(other.metadata.labels).toBe(one.metadata.labels);
  expect([one.metadata.name, other.metadata.name]).toEqual(["a", "b"]);
});

test.each([
  [{ app: "web" }],
  [{ app: "web", tier: "db" }],
  [{ tier: "front", app: "web" }],
  [{ app: "web", tier: "front", extra: "" }],
  [{}],
  [undefined],
])("a part that differs from its neighbour's stays as it is: %j", (labels) => {
  const neighbour = pod("a", { app: "web", tier: "front" });
  const before = JSON.stringify(neighbour);
  const own = pod("b", labels, "web:2");
  expect(JSON.stringify(own.metadata.labels)).toBe(JSON.stringify(labels));
  expect(own.spec.containers[0].image).toBe("web:2");
  expect(JSON.stringify(neighbour)).toBe(before);
});

test("two objects are never one, however alike", () => {
  expect(pod("a", {})).not.toBe(pod("a", {}));
});
