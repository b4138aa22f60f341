import { expect, test } from "vitest";
import type { Snapshot } from "../model/snapshot";
import { crash, editLink, snapshotOfPair } from "@/e2e/scenarios/edits";
import { momentOf } from "@/e2e/scenarios/linked-fleet";
import { flatPair, nodePortPair } from "@/e2e/scenarios/pairs";
import { linkView } from "./link";
import type { Fact } from "./link-facts";

const ID = { cluster: "west", namespace: "linkerd-multicluster", name: "east" };
const linkIn = (snapshot: Snapshot) => linkView(momentOf(snapshot), ID).link;
const said = (facts: Fact[]) =>
  Object.fromEntries(facts.map(({ label, text, tone }) => [label, tone ? `${tone}: ${text}` : text]));

test("a healthy Link names its parts, and never its token", () => {
  const link = linkIn(snapshotOfPair(nodePortPair()));
  expect(link.lanes.map(({ lane, hops }) => [lane, hops[0].hop.kind])).toEqual([
    ["traffic", "client"],
    ["probe", "client"],
    ["api", "client"],
  ]);
  expect(said(link.facts.controller)).toMatchObject({
    Workload: "Deployment controller-east",
    Pods: "1 of 1 ready",
    Version: "edge-26.8.3",
    Restarts: "unknown: no container status was read",
    "Lease holder": expect.stringMatching(/^controller-east-/),
  });
  expect(said(link.facts.credentials)["API server"]).toBe("https://192.168.111.6:6443");
  expect(said(link.facts.credentials).Authentication).toBe("a token");
  expect(said(link.facts.gateway)["Service ports"]).toBe("traffic 4143 (NodePort 31500), probe 4191 (NodePort 31501)");
  expect(said(link.facts.selectors)["By gateway"]).toBe("mirror.linkerd.io/exported=true");
  expect(link.unselected.items).toEqual(["default/kubernetes", "linkerd-multicluster/linkerd-gateway"]);
  expect(JSON.stringify(link)).not.toContain("sample-link-token");
});

test("a root has its date and the time left, by the snapshot's clock", () => {
  const snapshot = snapshotOfPair(nodePortPair());
  expect(said(linkIn(snapshot).facts.targetCertificates).Root).toMatch(/^\d+ days left, until \d{4}-.* UTC$/);
  const later = { ...snapshot, takenAt: "2200-01-01T00:00:00.000Z" };
  expect(said(linkIn(later).facts.sourceCertificates).Root).toMatch(/^warning: expired \d+ days ago/);
});

test("what was not read is unknown, with the reason", () => {
  const { source } = nodePortPair();
  const { facts, unselected } = linkIn(snapshotOfPair({ source: source.remove("Secret").remove("Pod") }));
  expect(said(facts.credentials)["API server"]).toBe("unknown: the dump has no Secrets");
  expect(said(facts.controller).Pods).toBe("unknown: the dump has no Pods");
  expect(said(facts.targetCertificates).Root).toBe("unknown: the target cluster was not read");
  expect(unselected).toBeNull();
});

test("a fault is marked on its own lane", () => {
  const pair = editLink(nodePortPair(), { gatewayPort: "4143" });
  crash(pair.source, "controller-east");
  const { lanes, facts } = linkIn(snapshotOfPair(pair));
  expect(lanes.map(({ hops }) => hops.flatMap(({ findings }) => findings.map(({ finding }) => finding.code)))).toEqual([
    ["link-port-wrong"],
    [],
    ["controller-failing"],
  ]);
  expect(facts.controller[1]).toMatchObject({ text: "0 of 1 ready", note: "CrashLoopBackOff" });
});

test("a Link with no gateway has no probe lane, and its traffic goes straight to the exports", () =>
  expect(linkIn(snapshotOfPair(flatPair())).lanes.map(({ lane }) => lane)).toEqual(["traffic", "api"]));

test("a Link that is not there is null", () =>
  expect(linkView(momentOf(snapshotOfPair(nodePortPair())), { ...ID, name: "gone" }).link).toBeNull());
