// Reads one JSON value out of a text that may hold more.
import { errorMessage } from "../../input-error";
import { MOST_NESTING } from "./limits";
import { cutOff, lineAt, tooDeep, Trouble } from "./trouble";

const [QUOTE, BACKSLASH, SPACE] = [0x22, 0x5c, 0x20];

/** Where the string that opens at `start` closes, or else the end of the text. */
function endOfString(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(at - backslashes - 1) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

/** Where the brackets that open at `start` close, or else the end of the text. */
function endOfValue(text: string, start: number): number {
  let depth = 0;
  for (let at = start; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === SPACE) continue;
    if (code === QUOTE) at = endOfString(text, at);
    else if (text[at] === "{" || text[at] === "[") {
      if (++depth > MOST_NESTING) throw tooDeep(lineAt(text, at));
    } else if ((text[at] === "}" || text[at] === "]") && --depth === 0) return at + 1;
  }
  return text.length;
}

/** V8 gives a position, or the ten characters on either side of it, or says that the input ended. */
function faultIn(source: string, message: string): number {
  const [, isInside, excerpt] =
    /^Unexpected token '.+?', (\.{3})?"(.*)"(?:\.{3})? is not valid JSON$/s.exec(message) ?? [];
  if (excerpt !== undefined) return isInside ? source.indexOf(excerpt) + 10 : 0;
  return Number(/at position (\d+)/.exec(message)?.[1] ?? source.length);
}

/** The trouble is worked out only on demand, since text that is not JSON may still be YAML. */
export function jsonAt(text: string, start: number): { value: unknown; end: number } | { trouble: () => Trouble } {
  const end = endOfValue(text, start);
  const source = text.slice(start, end);
  try {
    return { value: JSON.parse(source), end };
  } catch (error) {
    return {
      trouble: () => {
        const fault = start + faultIn(source, errorMessage(error));
        return text.slice(fault).trim() === ""
          ? cutOff(text, fault, "its JSON is not closed")
          : new Trouble(`is not valid JSON at line ${lineAt(text, fault)}`);
      },
    };
  }
}
