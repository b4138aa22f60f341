import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { certify } from "../support/certificates";
import { Postgres } from "../support/postgres";
import { mirrorpath, scratchFolder } from "../support/programs";

const folder = scratchFolder();

function fileOf(name, text) {
  writeFileSync(join(folder, name), text, { mode: 0o600 });
  return join(folder, name);
}

test("with a private CA, sslmode means what it does to psql", async () => {
  const root = await certify("CN=Private CA");
  const { cert, key } = await certify("CN=history", { issuer: root, dnsNames: ["history.test"] });
  const tls = ["ssl=on", `ssl_cert_file=${fileOf("tls.crt", cert)}`, `ssl_key_file=${fileOf("tls.key", key)}`];
  const postgres = new Postgres(folder, tls);
  await postgres.start();
  onTestFinished(() => postgres.stop());
  const [url, trusted] = [await postgres.newDatabase(), `sslrootcert=${fileOf("ca.crt", root.cert)}`];
  for (const [query, said] of [
    ["sslmode=require", /^mirrorpath: .* has no history yet.*\n$/],
    [`sslmode=verify-ca&${trusted}`, /has no history yet/],
    [`sslmode=verify-full&${trusted}`, /does not match certificate/],
    ["sslmode=verify-full", /unable to verify/],
  ])
    expect((await mirrorpath(["incidents", "--database", `${url}?${query}`])).stderr, query).toMatch(said);
});
