import { Linter } from "eslint";
import { parser } from "typescript-eslint";
import { expect, test } from "vitest";
import { oneWay } from "../scripts/lint/layers.js";

function complaintsOf(filename, code) {
  const config = {
    files: ["**/*.ts"],
    languageOptions: { parser },
    plugins: { layers: { rules: { oneWay } } },
    rules: { "layers/oneWay": "error" },
  };
  return new Linter().verify(code, config, filename).map(({ messageId }) => messageId);
}

test.each([
  ["lib/model/new.ts", 'import { hop } from "../trace/dial/hop";', ["upward"]],
  ["lib/model/new.ts", 'import type { Route } from "@/lib/trace/types";', ["upward"]],
  ["lib/model/new.ts", 'type Route = import("../trace/types").Route;', ["upward"]],
  ["lib/trace/relays/new.ts", 'export * from "../types";', ["upward"]],
  ["lib/fixes/new.ts", 'import { RULES } from "../rules";', ["upward"]],
  ["lib/ingest/new.ts", 'import "../evidence/plan";', ["upward"]],
  ["server/http/new.ts", 'await import("../cli/output");', ["upward"]],
  ["lib/new/file.ts", "", ["unlisted"]],
  ["lib/verdict/new.ts", 'import { RULES } from "../rules"; import "./weigh"; import "zod";', []],
  ["server/warn.ts", 'import "@/lib/views";', []],
])("in %s, %s gives %j", (file, code, expected) => {
  expect(complaintsOf(file, code)).toEqual(expected);
});
