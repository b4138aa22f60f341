// Blanks what kubectl prints among its data. Every line keeps its number.
import { cutOff, lineAt } from "./file-error";

const MESSAGE_OPENINGS = [
  "[Ww]arning:",
  String.raw`[IWEF]\d{4} \d\d:\d\d:\d\d`,
  "No resources found",
  "error:",
  "Error from server",
  "Unable to connect to the server",
  "The connection to the server",
  "Cluster info dumped to",
];

const COLOUR = String.raw`\x1b\[[\d;]*m`;

/** Data never has these at the start of a line: kubectl indents the text inside an object. */
const MESSAGE = new RegExp(
  String.raw`^\ufeff?(?:${COLOUR})*(?:${MESSAGE_OPENINGS.join("|")}).*|^(?:\ufeff|${COLOUR})+`,
  "gm",
);

/** Windows PowerShell wraps the first line of a program's standard error in a report of its own. */
const POWERSHELL_REPORT = /^kubectl(?:\.exe)? : (?:.*\r?\n){1,20}? +\+ FullyQualifiedErrorId.*/gm;

function blank(text: string): string {
  return "\n".repeat(lineAt(text, text.length) - 1);
}

function withoutPodLogs(text: string): string {
  const opening = /^==== START (logs for .* ====)/gm;
  const kept: string[] = [];
  let from = 0;
  for (let found; (found = opening.exec(text));) {
    // A log need not end in a line break, so its closing mark may stand anywhere in a line.
    const closing = `==== END ${found[1] ?? ""}`;
    const end = text.indexOf(closing, found.index);
    if (end < 0) throw cutOff(text, text.length, "it ends inside a pod's log");
    kept.push(text.slice(from, found.index), blank(text.slice(found.index, end)));
    from = opening.lastIndex = end + closing.length;
  }
  return from === 0 ? text : [...kept, text.slice(from)].join("");
}

export function withoutNoise(text: string): string {
  return withoutPodLogs(text).replace(POWERSHELL_REPORT, blank).replace(MESSAGE, "");
}
