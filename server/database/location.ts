// Where the history is kept. A URL can hold a password, so only `label` may be shown.
import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import { InputError } from "../input-error";

export type Location =
  | { kind: "sqlite"; label: string; path: string; isDefault: boolean }
  | { kind: "postgresql"; label: string; url: string }
  | { kind: "memory"; label: string };

export const IN_MEMORY: Location = { kind: "memory", label: "memory" };

function postgresAt(url: string): Location {
  const parts = URL.canParse(url) ? new URL(url) : undefined;
  // With a bare / ? or # in the password, its start would be taken for the port and its end for the database.
  const isCutShort = ({ hash, pathname, search }: URL): boolean =>
    hash !== "" || pathname.includes("@") || (pathname === "" && search.includes("@")) || /^\?[^=]*@/.test(search);
  if (!parts || isCutShort(parts))
    throw new InputError(
      "The database's URL cannot be read. Write it as postgres://USER@HOST:PORT/DATABASE. A password goes after the user and a colon, percent-encoded.",
    );
  return { kind: "postgresql", label: `PostgreSQL at ${parts.host}${parts.pathname}`, url };
}

function defaultPath({ XDG_STATE_HOME: state = "" }: NodeJS.ProcessEnv): string {
  return join(isAbsolute(state) ? state : join(homedir(), ".local", "state"), "mirrorpath", "history.db");
}

/** Takes the value of --database, which may have come from a Secret with a line break at its end. */
export function locationOf(given: string | undefined, env: NodeJS.ProcessEnv): Location {
  const written = given?.trim() ?? "";
  if (/^postgres(ql)?:\/\//i.test(written)) return postgresAt(written);
  if (/:\/\/|:.*@|password\s*=|^postgres(ql)?:/i.test(written))
    throw new InputError("--database takes the path of a file, or a URL that starts with postgres://.");
  const path = written === "" ? defaultPath(env) : resolve(written);
  return { kind: "sqlite", label: path, path, isDefault: written === "" };
}
