import js from "@eslint/js";
import reactHooks from "eslint-plugin-react-hooks";
import { defineConfig, globalIgnores } from "eslint/config";
import { builtinModules } from "node:module";
import tseslint from "typescript-eslint";
import { oneWay } from "./scripts/lint/layers.js";

const SOURCE = ["{app,components,lib,server}/**/*.{ts,tsx}"];
const TESTS = ["**/*.test.ts"];

/** Matches both `@/server/x` and `../../server/x`. */
const folders = (...names) => ({
  regex: `^(@/|(\\.\\./)+)(${names.join("|")})(/|$)`,
  message: "This folder may not import that one: see docs/architecture.md.",
});
const nodeModules = {
  regex: `^(node:|(${builtinModules.join("|")})$|@kubernetes/)`,
  message: "I/O belongs in server/.",
};
const userInterface = {
  regex: "^(react|react-dom|next|@xyflow/react)(/|$)",
  message: "React belongs in components/.",
};
const mayNotImport = (...patterns) => ({ "no-restricted-imports": ["error", { patterns }] });

export default defineConfig(
  globalIgnores([".next", "dist", ".tools", "test-results", "next-env.d.ts"]),
  js.configs.recommended,
  { files: ["**/*.{ts,tsx}"], extends: [tseslint.configs.recommended] },
  {
    files: ["**/*.js"],
    languageOptions: {
      globals: {
        process: "readonly",
        console: "readonly",
        URL: "readonly",
        setInterval: "readonly",
        clearInterval: "readonly",
      },
    },
  },
  {
    files: SOURCE,
    ignores: TESTS,
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
    },
  },
  { files: ["{app,components}/**/*.{ts,tsx}"], extends: [reactHooks.configs.flat.recommended] },
  {
    files: ["lib/**"],
    rules: {
      ...mayNotImport(folders("app", "components", "server", "e2e"), nodeModules, userInterface),
      "no-restricted-globals": ["error", "process", "fetch", "setTimeout", "setInterval", "performance", "Buffer"],
      "no-restricted-properties": [
        "error",
        { object: "Date", property: "now" },
        { object: "Math", property: "random" },
      ],
      "no-restricted-syntax": [
        "error",
        { selector: "NewExpression[callee.name='Date'][arguments.length=0]", message: "The time is in the snapshot." },
      ],
    },
  },
  {
    files: ["{components,lib,server}/**/*.{ts,tsx}"],
    ignores: TESTS,
    plugins: { layers: { rules: { "one-way": oneWay } } },
    rules: { "layers/one-way": "error" },
  },
  {
    files: ["lib/rules/*.ts"],
    ignores: [...TESTS, "lib/rules/{index,kit}.ts"],
    rules: mayNotImport({ regex: "^(?!\\./kit$)", message: "A rule imports only ./kit. Export it from there." }),
  },
  {
    files: ["lib/**/*.test.ts"],
    rules: mayNotImport(folders("app", "components", "server"), nodeModules, userInterface),
  },
  { files: ["server/**"], rules: mayNotImport(folders("app", "components", "e2e")) },
  { files: ["server/**/*.test.ts"], rules: mayNotImport(folders("app", "components")) },
  { files: ["components/**"], rules: mayNotImport(folders("app", "server", "e2e"), nodeModules) },
  { files: ["app/**"], rules: mayNotImport(folders("e2e")) },
);
