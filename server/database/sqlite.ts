import { closeSync, mkdirSync, openSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { Kysely, SqliteAdapter, SqliteDialect, SqliteDriver, type Driver, type SqliteDatabase } from "kysely";
import Libsql from "libsql";
import { DAMAGED, UnusableDatabase } from "./faults";
import type { Db } from "./tables";

/** The driver waits on the one thread, so a longer wait would hold the dashboard up. */
const BUSY_TIMEOUT_MS = 200;
const KEPT_LOG_BYTES = 4 * 2 ** 20;

/** libsql aborts the process if it is used once it is closed. */
class Handle implements SqliteDatabase {
  constructor(private readonly native: Libsql.Database) {}

  get inTransaction(): boolean {
    return this.native.open && this.native.inTransaction;
  }

  prepare(sql: string): ReturnType<SqliteDatabase["prepare"]> {
    return this.opened().prepare(sql);
  }

  exec(sql: string): void {
    this.opened().exec(sql);
  }

  close(): void {
    if (this.native.open) this.native.close();
  }

  private opened(): Libsql.Database {
    if (!this.native.open) throw new Error("it is closed");
    return this.native;
  }
}

/**
 * A prepared statement that meets a lock stays in progress until it is garbage collected, and no transaction can commit
 * meanwhile. So the lock is taken at the start, and by `exec`, which leaves nothing behind.
 */
class LockingDriver extends SqliteDriver {
  constructor(private readonly handle: Handle) {
    super({ database: handle });
  }

  override beginTransaction(): Promise<void> {
    this.handle.exec("begin immediate");
    return Promise.resolve();
  }
}

/** SQLite can undo half a migration, though Kysely does not ask it to. */
class TransactionalAdapter extends SqliteAdapter {
  override get supportsTransactionalDdl(): boolean {
    return true;
  }
}

class Dialect extends SqliteDialect {
  constructor(private readonly handle: Handle) {
    super({ database: handle });
  }

  override createDriver(): Driver {
    return new LockingDriver(this.handle);
  }

  override createAdapter(): SqliteAdapter {
    return new TransactionalAdapter();
  }
}

export interface SqliteFile {
  db: Db;
  /** Reads the whole file. It throws if that is damaged. */
  check: () => void;
  /** It throws if the path no longer leads to this file, since writes to a deleted one succeed. */
  checkPlace: () => void;
  /** Changes the file's header, so it is only for one that is known to be ours. */
  prepareForWriting: (isNew: boolean) => void;
  /** Leaves everything in the one file, unless another process has it open. */
  checkpoint: () => void;
}

/** SQLite gives its log files the mode of the database. */
export function createPrivately(path: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  closeSync(openSync(path, "a", 0o600));
}

/** With no path, it is in memory. */
export function openSqlite(path?: string): SqliteFile {
  const handle = new Handle(new Libsql(path ?? ":memory:"));
  handle.exec(`pragma busy_timeout = ${BUSY_TIMEOUT_MS}; pragma foreign_keys = on`);
  const inodeAtPath = (): bigint | undefined =>
    path === undefined ? undefined : statSync(path, { bigint: true, throwIfNoEntry: false })?.ino;
  const inode = inodeAtPath();
  const checkpoint = (): void => handle.exec("pragma wal_checkpoint(truncate)");
  return {
    db: new Kysely({ dialect: new Dialect(handle) }),
    check: () => {
      const [result] = handle.prepare("pragma quick_check(1)").all([]) as { quick_check: string }[];
      if (result?.quick_check !== "ok") throw new UnusableDatabase(DAMAGED);
    },
    prepareForWriting: (isNew) => {
      // The file then shrinks as rows are deleted. It can only be chosen before there are tables.
      if (isNew) handle.exec("pragma auto_vacuum = full");
      handle.exec(
        `pragma journal_mode = wal; pragma synchronous = full; pragma journal_size_limit = ${KEPT_LOG_BYTES}`,
      );
    },
    checkPlace: () => {
      if (inodeAtPath() === inode) return;
      // A file that was moved has left its log behind.
      checkpoint();
      throw new UnusableDatabase(
        "was moved or deleted while in use. Restart mirrorpath to keep a history there again.",
      );
    },
    checkpoint,
  };
}
