import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "pg";
import { until } from "../lab/until";
import { runProgram } from "./programs";
import { freePort } from "./sockets";

/** It has characters that a URL must encode, and a word to search outputs for. */
export const POSTGRES_PASSWORD = "swordfish/p@ss#1";

/** PostgreSQL refuses to run as root. In a user namespace root is someone else, and keeps its files. */
const AS_USER = process.getuid?.() === 0 ? ["unshare", "--map-user=65534", "--map-group=65534"] : ["env"];

/** A real PostgreSQL on loopback, which asks for a password. */
export class Postgres {
  port: number;
  private child: ChildProcess | undefined;
  private databases = 0;

  constructor(
    private readonly folder: string,
    private readonly moreSettings: string[] = [],
  ) {}

  async start(): Promise<void> {
    const data = join(this.folder, "postgres");
    if (!this.port) await this.initialise(data);
    const settings = [
      "listen_addresses=127.0.0.1",
      "unix_socket_directories=",
      "shared_buffers=16MB",
      ...this.moreSettings,
    ];
    const command = ["postgres", "-D", data, "-p", String(this.port), ...settings.flatMap((one) => ["-c", one])];
    this.child = spawn(AS_USER[0], [...AS_USER.slice(1), ...command], { stdio: "ignore" });
    await until(() => this.query(this.urlOf("postgres"), "select 1"));
  }

  /** As a crash would: it ends every connection, and the next start recovers from the log. */
  async stop(): Promise<void> {
    const { child } = this;
    this.child = undefined;
    if (child) await Promise.all([once(child, "exit"), child.kill("SIGQUIT")]);
  }

  /** Gives its URL. */
  async newDatabase(): Promise<string> {
    const name = `history${++this.databases}`;
    await this.query(this.urlOf("postgres"), `create database ${name}`);
    return this.urlOf(name);
  }

  async query(url: string, text: string): Promise<Record<string, unknown>[]> {
    const client = new Client(url).on("error", () => undefined);
    try {
      await client.connect();
      return (await client.query(text)).rows;
    } finally {
      await client.end();
    }
  }

  private urlOf(database: string): string {
    return `postgres://mirrorpath:${encodeURIComponent(POSTGRES_PASSWORD)}@127.0.0.1:${this.port}/${database}`;
  }

  private async initialise(data: string): Promise<void> {
    const passwordFile = join(this.folder, "password");
    writeFileSync(passwordFile, POSTGRES_PASSWORD);
    const flags = [
      "--username=mirrorpath",
      `--pwfile=${passwordFile}`,
      "--auth=scram-sha-256",
      "--encoding=UTF8",
      "--no-sync",
    ];
    const { status, stderr } = await runProgram(AS_USER[0], [...AS_USER.slice(1), "initdb", ...flags, data]);
    if (status !== 0) throw new Error(`initdb failed: ${stderr}`);
    this.port = await freePort();
  }
}
