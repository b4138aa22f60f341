import { expect, test } from "vitest";
import { proxyMetrics, unrelatedMetrics } from "@/e2e/support/stand-in-proxy";
import { ProxyCounters } from "./proxy-counters";

const filterFor = (...mirrors) => ({ mirrors: new Set(mirrors), apexes: new Set(), mirrorsByClusterIp: new Map() });
const FILTER = filterFor("test/podinfo-east", "test/quiet-east");
const calls = (statuses, startedAt?) => proxyMetrics([{ mirror: "test/podinfo-east", statuses }], startedAt);

/** In pieces that end in the middle of lines. */
async function* chunksOf(text) {
  for (let start = 0; start < text.length; start += 1001)
    yield await Promise.resolve(Buffer.from(text.slice(start, start + 1001)));
}

/** Samples are 5 s apart. */
async function windowAfter(...texts) {
  const counters = new ProxyCounters();
  for (const [index, text] of texts.entries()) await counters.add(chunksOf(text), FILTER, () => index * 5000);
  return counters.window(FILTER);
}

const responsesOf = ({ sent }) =>
  sent.flatMap(({ responses }) => responses.map(({ outcome, count }) => `${count}×${outcome}`));

test("a window has the rise of the counters about mirrors, and nothing else", async () => {
  const window = await windowAfter(calls({ 200: 1000 }), calls({ 200: 1040, 502: 10 }) + unrelatedMetrics(20_000));
  expect(window).toMatchObject({ seconds: 5, served: [], sent: [{ port: 9898, latency: { sumMs: 600, count: 50 } }] });
  expect(responsesOf(window)).toEqual(["40×200", "10×502"]);
});

test("one sample gives none", async () => expect(await windowAfter(calls({ 200: 1000 }))).toBeUndefined());

test("it is the last interval for a busy caller, and grows for a slow one", async () => {
  expect(responsesOf(await windowAfter(calls({ 200: 0 }), calls({ 200: 50 }), calls({ 200: 50, 502: 50 })))).toEqual([
    "50×502",
  ]);
  const slow = await windowAfter(...[0, 2, 4, 4].map((count) => calls({ 200: count })));
  expect([slow.sent[0].seconds, slow.sent[0].idleSeconds, ...responsesOf(slow)]).toEqual([15, 5, "4×200"]);
});

test("it grows until one or two failures are a share or a stray, and one clean interval does not end a partial failure", async () => {
  const after = async (...failures) => {
    const texts = failures.map((count, step) => calls({ 200: 40 * step, 502: count }));
    return responsesOf(await windowAfter(...texts));
  };
  expect(await after(0, 0, 2, 3)).toEqual(["80×200", "3×502"]);
  expect(await after(0, 0, 0, 1)).toEqual(["120×200", "1×502"]);
  expect(await after(0, 30, 30)).toEqual(["40×200"]);
  expect(await after(0, 2, 4, 6, 6)).toEqual(["120×200", "4×502"]);
  expect(await after(0, 2, 4, 6, 6, 6, 6)).toEqual(["120×200"]);
});

test("a busy mirror does not shorten the window of a quiet one", async () => {
  const at = (step) =>
    proxyMetrics([
      { mirror: "test/podinfo-east", statuses: { 200: 500 * step } },
      { mirror: "test/quiet-east", statuses: { 502: 2 * step } },
    ]);
  expect(responsesOf(await windowAfter(...[0, 1, 2, 3].map(at)))).toEqual(["500×200", "6×502"]);
});

test("calls that a route leads away from the mirror are not its calls", async () => {
  const at = (count) =>
    `outbound_http_route_request_statuses_total{parent_namespace="test",parent_name="podinfo-east",parent_port="9898",http_status="200",error=""} ${count}\n`;
  expect((await windowAfter(at(0), at(30))).sent).toEqual([]);
});

test("a restart starts over, and a series that was dropped counts from zero", async () => {
  expect(await windowAfter(calls({ 200: 10 }), calls({ 200: 60 }), calls({ 200: 90 }, 1_790_000_500))).toBeUndefined();
  expect(responsesOf(await windowAfter(calls({ 200: 1000 }), calls({ 200: 30 })))).toEqual(["30×200"]);
});

test("the past of a Service that has just become a mirror is no rise", async () => {
  const counters = new ProxyCounters();
  await counters.add(chunksOf(calls({ 502: 1000 })), filterFor(), () => 0);
  await counters.add(chunksOf(calls({ 502: 1000 })), FILTER, () => 5000);
  expect(counters.window(FILTER).sent).toEqual([]);
});

test.each([
  ["a web page", "<html>hello</html>\n"],
  ["nothing", ""],
  ["a value that is no number", 'response_total{direction="outbound"} many\n'],
  ["a negative counter", 'response_total{direction="outbound"} -1\n'],
  ["labels that do not end", 'response_total{direction="outbound,x=} 1\n'],
  ["a line cut short", `${calls({ 200: 5 })}response_total{direction="out`],
  ["an endless line", "x".repeat(40_000)],
])("%s is refused, and the last good sample stays the base", async (_, text) => {
  const counters = new ProxyCounters();
  await counters.add(chunksOf(calls({ 200: 1000 })), FILTER, () => 0);
  await expect(counters.add(chunksOf(text), FILTER, () => 2000)).rejects.toThrow("not a proxy's metrics");
  await counters.add(chunksOf(calls({ 200: 1040 })), FILTER, () => 4000);
  expect(responsesOf(counters.window(FILTER))).toEqual(["40×200"]);
});

test("a remote-discovery mirror is known by its authority, and gRPC by its status", async () => {
  const line = (service, authority, count) =>
    `response_total{direction="outbound",authority="${authority}.test.svc.cluster.local:9999",target_addr="[fd00::5]:9999",dst_namespace="test",dst_pod="p",dst_service="${service}",status_code="200",grpc_status="14",error=""} ${count}\n`;
  const at = (count) => line("podinfo", "podinfo-east", count) + line("podinfo", "podinfo", count * 9);
  expect((await windowAfter(at(0), at(30))).sent).toMatchObject([
    { service: "test/podinfo-east", port: 9999, responses: [{ outcome: "grpc 14", address: "fd00::5", count: 30 }] },
  ]);
});
