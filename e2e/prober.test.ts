import { request } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { AllowedTargets } from "@/lib/evidence/allowed";
import { editLink, probedSnapshot } from "./scenarios/edits";
import { nodePortPair } from "./scenarios/pairs";
import { proberServer } from "@/server/prober/server";
import { listen } from "./support/sockets";
import { standInProbePort } from "./support/stand-in-gateway";

const JSON_TYPE = { "Content-Type": "application/json" };

/** A prober whose Link names one loopback port. It must dial neither that one nor any other. */
async function setUp() {
  const bystander = await listen(standInProbePort());
  const pair = editLink(nodePortPair(), {
    gatewayAddress: "127.0.0.1",
    probeSpec: { path: "/ready", port: String(bystander.port) },
  });
  const prober = await listen(proberServer(() => new AllowedTargets(probedSnapshot(pair).clusters[0], false)));
  onTestFinished(() => Promise.all([bystander.close(), prober.close()]));
  const target = { type: "http", cluster: "west", host: "127.0.0.1", port: bystander.port, path: "/ready" };
  const ask = (body, headers = JSON_TYPE) =>
    new Promise((resolve) => {
      request({ host: "127.0.0.1", port: prober.port, method: "POST", path: "/v1/probe", headers }, (reply) =>
        resolve(reply.resume().statusCode),
      ).end(body);
    });
  return { bystander, target, ask };
}

test("a target that belongs to no Link is refused, and loopback is not dialled even for one", async () => {
  const { bystander, target, ask } = await setUp();
  expect(await ask(JSON.stringify({ ...target, path: "/other" }))).toBe(403);
  expect(await ask(JSON.stringify(target))).toBe(200);
  expect(bystander.connections()).toBe(0);
});

test("what a web page could send through an open port-forward is refused, and so is nonsense", async () => {
  const { target, ask } = await setUp();
  expect(await ask(JSON.stringify(target), { "Content-Type": "text/plain" })).toBe(400);
  expect(await ask(JSON.stringify(target), { ...JSON_TYPE, Host: "evil.example" })).toBe(400);
  for (const body of ["{", "{}", JSON.stringify({ ...target, method: "DELETE" }), " ".repeat(5000)])
    expect(await ask(body)).toBe(400);
});
