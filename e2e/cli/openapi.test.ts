import { readFileSync } from "node:fs";
import { Validator } from "@seriousme/openapi-schema-validator";
import { Ajv2020 } from "ajv/dist/2020.js";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { diagnose } from "@/lib/verdict/diagnose";
import { readSnapshot } from "@/server/sources/snapshot-file";
import { filesOf, recordings } from "../mesh/truth";
import { mirrorpath, startDashboard } from "../support/programs";

let document;
let validate;

beforeAll(async () => {
  document = JSON.parse((await mirrorpath(["openapi"])).stdout);
  const ajv = new Ajv2020({ keywords: ["components"], formats: { "date-time": (text) => Date.parse(text) > 0 } });
  const { schema } = document.paths["/api/v1/report"].get.responses[200].content["application/json"];
  validate = ajv.compile({ ...schema, components: document.components });
}, 60_000);

const errorsOf = (report) => (validate(report) ? [] : validate.errors);
const reportOf = (name) => JSON.parse(JSON.stringify(diagnose(readSnapshot(filesOf(name).snapshotFile))));

test("it is valid OpenAPI 3.1", async () => {
  const validator = new Validator();
  expect(await validator.validate(structuredClone(document))).toEqual({ valid: true });
  expect(validator.version).toBe("3.1");
});

test("every recording's report fits it", () => {
  const names = recordings();
  expect(names.length).toBeGreaterThan(50);
  for (const { name } of names) expect(errorsOf(reportOf(name)), name).toEqual([]);
});

test("stored incidents fit it", () => {
  const ajv = new Ajv2020({ keywords: ["components"], formats: { "date-time": true } });
  const fits = ajv.compile({ $ref: "#/components/schemas/Incident", components: document.components });
  const { incidents } = JSON.parse(readFileSync("e2e/databases/0001-incidents/expected.json", "utf8"));
  expect(incidents.map((incident) => fits(incident) || fits.errors)).toEqual([true, true, true]);
});

test("a field may be added anywhere, and not be lost or changed", () => {
  const report = reportOf("inlets-report");
  const added = JSON.parse(JSON.stringify(report), (key, value) =>
    value?.constructor === Object && key !== "reads" ? { ...value, later: 1 } : value,
  );
  expect(errorsOf(added)).toEqual([]);
  expect(errorsOf({ ...report, findings: undefined })).toMatchObject([{ keyword: "required" }]);
  report.mirrors[0].hops[0].kind = "other";
  expect(errorsOf(report)).toMatchObject([{ instancePath: "/mirrors/0/hops/0/kind" }]);
});

test("the dashboard serves it, and each of its routes answers as it says", async () => {
  const token = "a-token-that-is-long-enough-for-anyone";
  const dashboard = await startDashboard(["--demo", "--auth", "token"], { MIRRORPATH_TOKEN: token });
  onTestFinished(dashboard.stop);
  const ask = (path) => fetch(dashboard.url + path, { headers: { Authorization: `Bearer ${token}` } });
  expect(await (await ask("/api/v1/openapi.json")).json()).toEqual(document);
  expect(errorsOf(await (await ask("/api/v1/report")).json())).toEqual([]);
  const one = await (await ask("/api/v1/mirrors/hcloud/test/podinfo-home")).json();
  expect(errorsOf(one)).toEqual([]);
  expect(one).toMatchObject({ mirrors: [{ name: "podinfo-home" }], links: [{ name: "home" }] });
  expect(one.findings.map(({ id }) => id).sort()).toEqual(one.mirrors[0].findings.sort());

  for (const [path, { get }] of Object.entries(document.paths)) {
    const answers = [await ask(path), await fetch(dashboard.url + path)];
    // Nothing is called "{name}".
    const found = path.includes("{") ? 404 : 200;
    expect(
      answers.map(({ status }) => status),
      path,
    ).toEqual([found, get.security?.length === 0 ? 200 : 401]);
    for (const { status, headers } of answers)
      expect(get.responses[status].content, path).toHaveProperty([headers.get("content-type").split(";")[0]]);
  }
});
