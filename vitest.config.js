import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";

const tier = (name, include, test = {}) => ({ extends: true, test: { name, include, ...test } });
const WITH_SERVERS = {
  testTimeout: 240_000,
  hookTimeout: 300_000,
  expect: { poll: { timeout: 60_000, interval: 100 } },
};

/** The tiers with the longest files come first, so that no core is left idle at the end. */
const TIERS = [
  tier("faults", ["e2e/faults/*.test.ts"], WITH_SERVERS),
  tier("api", ["e2e/api/*.test.ts"], WITH_SERVERS),
  tier("browser", ["e2e/browser/*.test.ts"], WITH_SERVERS),
  tier("package", ["e2e/package/*.test.ts"], { ...WITH_SERVERS, hookTimeout: 900_000 }),
  tier("storage", ["e2e/storage/*.test.ts"], WITH_SERVERS),
  tier("cli", ["e2e/cli/*.test.ts"]),
  tier("unit", ["{lib,server}/**/*.test.ts", "e2e/*.test.ts"], {
    isolate: false,
    setupFiles: ["e2e/support/rules-must-declare-reads.ts", "e2e/support/rules-must-not-throw.ts"],
  }),
  tier("network", ["e2e/network/*.test.ts"], WITH_SERVERS),
  tier("lab", ["e2e/lab/*.test.ts"], WITH_SERVERS),
  tier("mesh", ["e2e/mesh/*.test.ts"], { ...WITH_SERVERS, testTimeout: 900_000, hookTimeout: 900_000 }),
];

class InOrderOfTiers extends BaseSequencer {
  async sort(files) {
    const placeOf = ({ project }) => TIERS.findIndex(({ test }) => test.name === project.name);
    return (await super.sort(files)).sort((a, b) => placeOf(a) - placeOf(b));
  }
}

export default defineConfig({
  resolve: { alias: { "@": import.meta.dirname } },
  test: {
    chaiConfig: { truncateThreshold: 400 },
    // Several runs may share a terminal, where their live summaries would overwrite each other.
    reporters: [["default", { summary: false }], "json"],
    outputFile: "test-results/vitest.json",
    // More than one to a core, because most files wait for servers and timers. Each may hold 2 GiB of servers.
    maxWorkers: Math.min(availableParallelism() + 1, 6),
    sequence: { sequencer: InOrderOfTiers },
    // Limits only end a test that hangs. They must leave room for slow, shared cores.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 30_000 } },
    tags: [
      { name: "slow", description: "Left out of npm test. npm run test:slow runs it." },
      { name: "smoke", description: "A lab test that CI runs." },
    ],
    projects: TIERS,
  },
});
