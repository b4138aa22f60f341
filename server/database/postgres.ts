import { CompiledQuery, Kysely, PostgresDialect } from "kysely";
import { Pool } from "pg";
import type { Db } from "./tables";

const CONNECT_TIMEOUT_MS = 5000;
const QUERY_TIMEOUT_MS = 15_000;

export function openPostgres(url: string): Db {
  // Without it, the driver takes every sslmode for verify-full.
  const asPsqlReadsIt = new URL(url);
  asPsqlReadsIt.searchParams.set("uselibpqcompat", "true");
  const pool = new Pool({
    connectionString: asPsqlReadsIt.href,
    fallback_application_name: "mirrorpath",
    max: 4,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    query_timeout: QUERY_TIMEOUT_MS,
  });
  // A lost connection would otherwise end the process. The next query reports it.
  const ignore = (): void => undefined;
  pool.on("error", ignore).on("connect", (client) => client.on("error", ignore));
  // A replica that hangs in the middle of a write must not keep the others' lock.
  const limit = CompiledQuery.raw(`set idle_in_transaction_session_timeout = ${2 * QUERY_TIMEOUT_MS}`);
  return new Kysely({
    dialect: new PostgresDialect({
      pool,
      onCreateConnection: async (connection) => {
        await connection.executeQuery(limit);
      },
    }),
  });
}
