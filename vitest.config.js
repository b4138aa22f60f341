import { defineConfig } from "vitest/config";

const tier = (name, include, test = {}) => ({ extends: true, test: { name, include, ...test } });
/** Each file starts API servers of its own, so they run one at a time. */
const WITH_SERVERS = {
  testTimeout: 120_000,
  hookTimeout: 180_000,
  fileParallelism: false,
  expect: { poll: { timeout: 45_000, interval: 100 } },
};

export default defineConfig({
  resolve: { alias: { "@": import.meta.dirname } },
  test: {
    chaiConfig: { truncateThreshold: 400 },
    projects: [
      tier("unit", ["{lib,server}/**/*.test.ts", "e2e/*.test.ts"], {
        testTimeout: 60_000,
        isolate: false,
        setupFiles: ["e2e/support/rules-must-not-throw.ts"],
      }),
      tier("cli", ["e2e/cli/*.test.ts"], { testTimeout: 60_000 }),
      tier("api", ["e2e/api/*.test.ts"], WITH_SERVERS),
      tier("faults", ["e2e/faults/*.test.ts"], WITH_SERVERS),
      tier("package", ["e2e/package/*.test.ts"], { ...WITH_SERVERS, hookTimeout: 900_000 }),
      tier("network", ["e2e/network/*.test.ts"], WITH_SERVERS),
      tier("lab", ["e2e/lab/*.test.ts"], { ...WITH_SERVERS, testTimeout: 240_000 }),
      tier("mesh", ["e2e/mesh/*.test.ts"], { ...WITH_SERVERS, testTimeout: 900_000, hookTimeout: 900_000 }),
      tier("browser", ["e2e/browser/*.test.ts"], WITH_SERVERS),
    ],
  },
});
