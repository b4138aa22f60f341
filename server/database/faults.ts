// Puts a database's errors into words, and tells those that pass from those that do not.
import { errorCode, errorMessage } from "../input-error";
import type { Location } from "./location";

/** It would be no use, or unsafe, to try this database again. The message completes its label. */
export class UnusableDatabase extends Error {}

export interface DatabaseFault {
  /** Whole sentences. */
  text: string;
  /** One that is `passing` is worth trying again, and `one-entry` leaves the rest in working order. */
  kind: "passing" | "one-entry" | "unusable" | "unwritable";
}

export const DAMAGED = "is damaged, or is not a SQLite file. It was not changed. Move it away to start a new history.";
const FULL = "is on a full disk. Free some space there.";
const UNWRITABLE = /^(EACCES|EPERM|EROFS|ENOTDIR|ENOENT|EISDIR|EEXIST|SQLITE_(READONLY|PERM))/;

function withoutPassword(text: string, location: Location): string {
  if (location.kind !== "postgresql") return text;
  const { password, searchParams } = new URL(location.url);
  const decoded = new URLSearchParams(`p=${password.replaceAll("+", "%2B").replaceAll("&", "%26")}`).get("p");
  const forms = [password, decoded, searchParams.get("password")];
  return forms.reduce<string>((masked, form) => (form ? masked.replaceAll(form, "…") : masked), text);
}

function clauseFor(error: unknown, location: Location): [clause: string, kind: DatabaseFault["kind"]] {
  const code = errorCode(error) ?? "";
  if (error instanceof UnusableDatabase) return [error.message, "unusable"];
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(code)) return [DAMAGED, "unusable"];
  if (code.startsWith("Z_")) return ["has a damaged entry for this incident.", "one-entry"];
  // 53100 is PostgreSQL's code for it.
  if (["SQLITE_FULL", "ENOSPC", "EDQUOT", "53100"].includes(code)) return [FULL, "passing"];
  if (code.startsWith("SQLITE_IOERR"))
    return [`cannot be written (${code}). Check whether its disk is full.`, "passing"];
  if (code.startsWith("SQLITE_BUSY")) return ["is locked by another process.", "passing"];
  if (location.kind === "sqlite" && UNWRITABLE.test(code))
    return [`cannot be opened for writing (${code}). Choose another place with --database.`, "unwritable"];
  if (errorMessage(error).includes("client password must be a string"))
    return ["asks for a password. Put it in the URL, or in PGPASSWORD.", "passing"];
  return [`cannot be used: ${errorMessage(error).replace(/\.$/, "")}.`, "passing"];
}

export function faultOf(error: unknown, location: Location): DatabaseFault {
  const [clause, kind] = clauseFor(error, location);
  return { text: withoutPassword(`${location.label} ${clause}`, location), kind };
}
