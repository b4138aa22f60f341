// Finds the calling clusters of someone who does not know which contexts those are.
import { once, EventEmitter } from "node:events";
import { listed } from "@/lib/text";
import { InputError } from "../input-error";
import { warn } from "../warn";
import { Connection } from "./live/connection";
import { KubeconfigCredentials } from "./live/credentials";
import type { Context } from "./live/kubeconfig";

const MOST_NAMES = 12;

type Answer = "has Links" | "has none" | "cannot be read";

async function askForLinks(context: Context, timeoutMs: number): Promise<Answer> {
  const changes = new EventEmitter();
  const connection = new Connection(context, {
    watch: false,
    readsEvents: false,
    timeoutMs,
    kinds: ["Link"],
    credentials: (signal) => new KubeconfigCredentials(context, timeoutMs, signal),
    describe: (read) => read,
    onChange: () => void changes.emit("change"),
    onEvents: () => undefined,
  });
  while (connection.isLoading) await once(changes, "change");
  const { objects, reads } = connection.snapshot();
  connection.stop();
  if (objects.length > 0) return "has Links";
  return reads.Link?.state === "read" || reads.Link?.state === "not-served" ? "has none" : "cannot be read";
}

export async function contextsWithLinks(contexts: Context[], timeoutMs: number): Promise<string[]> {
  const answers = await Promise.all(contexts.map((context) => askForLinks(context, timeoutMs)));
  const namesOf = (answer: Answer): string[] =>
    contexts.filter((_, at) => answers[at] === answer).map(({ name }) => name);
  const [found, without, unread] = [namesOf("has Links"), namesOf("has none"), namesOf("cannot be read")];
  if (unread.length > 0)
    warn(`Could not look for Links in ${listed(unread, MOST_NAMES)}. To see why, name one with --context.`);
  if (found.length === 0) {
    const searched =
      without.length > 0 ? `There are no Links in ${listed(without, MOST_NAMES)}.` : "No Link was found.";
    throw new InputError(`${searched} To create one, see linkerd multicluster link-gen --help.`);
  }
  warn(`Found Links in ${listed(found, MOST_NAMES)}.`);
  return found;
}
