import { expect, test } from "vitest";
import { crash, scale, verdict } from "@/e2e/scenarios/edits";
import { nodePortPair } from "@/e2e/scenarios/pairs";

const FAILING = ["failing", "error remote-pods-unready traffic:service>pods"];

function emptied() {
  const pair = nodePortPair();
  crash(pair.target, "podinfo");
  pair.source.find("Endpoints", "podinfo-east").subsets = [];
  return pair;
}

test("the pods are blamed, not the empty mirror, whatever the handshake says", () => {
  expect(verdict(emptied(), {})).toEqual(FAILING);
});

test("with the target unread, the empty mirror tells", () => {
  expect(verdict({ source: emptied().source })).toEqual(FAILING);
});

test("some ready pods are enough", () => {
  const pair = nodePortPair();
  scale(pair.target, "podinfo", 2);
  crash(pair.target, "podinfo");
  expect(verdict(pair)).toEqual(["untested"]);
});

test("pods and Endpoints that were not read are unknown", () => {
  const pair = nodePortPair();
  pair.target.remove("Pod", "podinfo").remove("Endpoints", "podinfo");
  expect(verdict(pair)).toEqual(["unknown"]);
});
