import { expect, test } from "vitest";
import { nodePortReport } from "@/e2e/scenarios/pairs";
import { clusterFromObjects } from "../ingest/dump";
import { MOST_EVENTS, MOST_EVENTS_PER_OBJECT } from "../ingest/events";
import { snapshotSchema } from "../ingest/parse-snapshot";
import { snapshotOf } from "../model/snapshot";
import { diagnose } from "../verdict/diagnose";
import { eventsOf } from "./events";
import { MASKED } from "../model/container-words";

const at = (second) => new Date(Date.UTC(2026, 0, 1, 0, 0, second)).toISOString();
const event = (kind, name, second, more = {}) => ({
  apiVersion: "v1",
  kind: "Event",
  metadata: { name: `${name}.${second}`, namespace: "shop" },
  involvedObject: { kind, name, namespace: "shop" },
  type: "Normal",
  reason: "Noted",
  message: "Something happened",
  lastTimestamp: at(second),
  ...more,
});
const dumped = (objects) => snapshotOf([clusterFromObjects("west", objects)], at(0));
const ref = (kind, name) => ({ cluster: "west", kind, namespace: "shop", name });

test("a Deployment has the Events of its ReplicaSets and pods, newest first, and none of a namesake's", () => {
  const snapshot = dumped([
    event("Deployment", "web", 1),
    event("Pod", "web-5d8f7c9b6d-x2x7k", 3),
    event("ReplicaSet", "web-5d8f7c9b6d", 2),
    event("Pod", "web-admin-5d8f7c9b6d-x2x7k", 4),
    event("Service", "web", 5),
    event("Deployment", "web", 6, { involvedObject: { kind: "Deployment", name: "web", namespace: "other" } }),
  ]);
  expect(eventsOf(snapshot, ref("Deployment", "web")).events.map(({ about }) => about)).toEqual([
    "Pod web-5d8f7c9b6d-x2x7k",
    "ReplicaSet web-5d8f7c9b6d",
    "Deployment web",
  ]);
});

test("another workload has the Events of the pods that it owns", () => {
  const metadata = { name: "db-0", namespace: "shop", ownerReferences: [{ kind: "StatefulSet", name: "db" }] };
  const snapshot = dumped([{ kind: "Pod", metadata }, event("Pod", "db-0", 1), event("Pod", "db-1", 2)]);
  expect(eventsOf(snapshot, ref("StatefulSet", "db")).events.map(({ about }) => about)).toEqual(["Pod db-0"]);
});

test("the form of events.k8s.io is read too", () => {
  const snapshot = dumped([
    {
      apiVersion: "events.k8s.io/v1",
      kind: "Event",
      regarding: { kind: "Service", namespace: "shop", name: "web" },
      type: "Warning",
      reason: "SyncFailed",
      note: "No quota",
      series: { count: 7, lastObservedTime: "2026-01-01T00:00:09.000000Z" },
    },
  ]);
  expect(eventsOf(snapshot, ref("Service", "web")).events).toEqual([
    { about: "Service web", type: "Warning", reason: "SyncFailed", message: "No quota", count: 7, at: at(9) },
  ]);
});

test("having no Events is told from not having read them", () => {
  expect(eventsOf(dumped([]), ref("Service", "web"))).toEqual({ isRead: false, events: [] });
  const ofOtherKinds = dumped([event("CronJob", "web", 1)]);
  expect(eventsOf(ofOtherKinds, ref("CronJob", "web"))).toEqual({ isRead: true, events: [] });
});

test("Events are bounded for each object and in all, and an old warning outlasts newer chatter", () => {
  const snapshot = dumped([
    event("Service", "web", 0, { type: "Warning" }),
    ...Array.from({ length: MOST_EVENTS }, (_, index) => event("Pod", `pod-${index}`, 1)),
    ...Array.from({ length: 50 }, (_, index) => event("Pod", "noisy", 2 + index)),
  ]);
  const noisy = eventsOf(snapshot, ref("Pod", "noisy")).events;
  expect(snapshot.clusters[0].events).toHaveLength(MOST_EVENTS);
  expect([noisy.length, noisy[0].at]).toEqual([MOST_EVENTS_PER_OBJECT, at(51)]);
  expect(eventsOf(snapshot, ref("Service", "web")).events).toHaveLength(1);
});

test("a snapshot file keeps its Events, and masks them again", () => {
  const snapshot = dumped([event("Service", "web", 1)]);
  const file = JSON.stringify(snapshot).replace("Something happened", "password=hunter2");
  const { events } = eventsOf(snapshotSchema.parse(JSON.parse(file)), ref("Service", "web"));
  expect(events).toMatchObject([{ at: at(1), message: MASKED }]);
});

test("Events change no report", () => {
  const { objects } = nodePortReport().source;
  expect(diagnose(dumped([...objects, event("Service", "web", 1)]))).toEqual(diagnose(dumped(objects)));
});
