import { expect, test } from "vitest";
import { clusterFromObjects } from "../ingest/dump";
import { podsMatching, selectedPods } from "./pods";
import { ClusterView } from "./view";

const pod = (name, labels, namespace = "shop") => ({ kind: "Pod", metadata: { name, namespace, labels } });
const cluster = new ClusterView(
  clusterFromObjects("west", [
    pod("b", { app: "web", tier: "canary" }),
    pod("a", { app: "web" }),
    pod("c", { app: "db", tier: "canary" }),
    pod("d", { app: "web" }, "other"),
  ]),
);
const names = (pods) => pods.map(({ metadata }) => metadata.name).join("");

test.each([
  [{ app: "web" }, "ab"],
  [{ app: "web", tier: "canary" }, "b"],
  [{ app: "web", tier: "none" }, ""],
  [{}, ""],
])("a Service's selector %j takes the pods of its namespace that have every label", (selector, expected) => {
  expect(names(selectedPods(cluster, { metadata: { namespace: "shop" }, spec: { selector } }))).toBe(expected);
});

test.each([
  [{ matchExpressions: [] }, "abc"],
  [{ matchExpressions: [{ key: "tier", operator: "Exists", values: [] }] }, "bc"],
  [{ matchLabels: { app: "web" }, matchExpressions: [{ key: "tier", operator: "DoesNotExist", values: [] }] }, "a"],
  [undefined, ""],
])("the label selector %j", (selector, expected) => {
  expect(names(podsMatching(cluster, "shop", selector))).toBe(expected);
});
