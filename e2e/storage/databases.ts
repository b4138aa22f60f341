// Runs the same tests on each kind of database.
import { join } from "node:path";
import { afterAll, beforeAll, describe } from "vitest";
import { Database } from "@/server/database/database";
import { locationOf, type Location } from "@/server/database/location";
import type { Db } from "@/server/database/tables";
import { Postgres } from "../support/postgres";
import { scratchFolder } from "../support/programs";

export interface Kind {
  name: "SQLite" | "PostgreSQL";
  newLocation: () => Promise<Location>;
  postgres: Postgres;
}

export function onEachDatabase(tests: (kind: Kind) => void): void {
  const folder = scratchFolder();
  const postgres = new Postgres(folder);
  let files = 0;
  describe("SQLite", () =>
    tests({ name: "SQLite", postgres, newLocation: async () => locationOf(join(folder, `${++files}.db`), {}) }));
  describe("PostgreSQL", () => {
    beforeAll(() => postgres.start());
    afterAll(() => postgres.stop());
    tests({ name: "PostgreSQL", postgres, newLocation: async () => locationOf(await postgres.newDatabase(), {}) });
  });
}

/** Reaches past the archive, as another program or release would. */
export async function tamper<Result>(location: Location, work: (db: Db) => Promise<Result>): Promise<Result> {
  const database = await Database.open(location);
  try {
    return await work(database.db);
  } finally {
    await database.close(true);
  }
}
