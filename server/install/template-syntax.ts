// Parses the part of Go's template language that the chart is written in. Anything else is an error.

export type Term =
  | { type: "literal"; value: string | number | boolean }
  /** `from` is "." or a variable. */
  | { type: "fields"; from: string; path: string[] }
  | { type: "function"; name: string }
  | { type: "pipeline"; commands: Command[] };
export type Command = [Term, ...Term[]];

export type TemplateNode =
  | { type: "text"; text: string }
  | { type: "print"; value: Term }
  | { type: "declare"; variable: string; value: Term }
  | {
      type: "if" | "with" | "range";
      variables: string[];
      value: Term;
      body: TemplateNode[];
      otherwise: TemplateNode[];
    };

export type Definitions = Map<string, TemplateNode[]>;

const STRING = String.raw`"(?:[^"\\]|\\.)*"`;
const ACTION = new RegExp(String.raw`\{\{(-\s)?(?:/\*[^]*?\*/|((?:${STRING}|[^"])*?))(\s-)?\}\}`, "g");
const TOKEN = new RegExp(String.raw`${STRING}|[()|,]|[^\s()|,]+`, "g");

/** Text as it is, and each action as its tokens. */
type Piece = string | string[];

function piecesOf(source: string): Piece[] {
  const pieces: Piece[] = [];
  let [position, trimsNext] = [0, false];
  const addText = (end: number, trimsEnd: boolean): void => {
    const text = trimsNext ? source.slice(position, end).trimStart() : source.slice(position, end);
    if (text.includes("{{")) throw new Error("an action is not closed");
    pieces.push(trimsEnd ? text.trimEnd() : text);
  };
  for (const { 0: whole, 1: before, 2: action, 3: after, index } of source.matchAll(ACTION)) {
    addText(index, before !== undefined);
    if (action !== undefined) pieces.push(action.match(TOKEN) ?? []);
    [position, trimsNext] = [index + whole.length, after !== undefined];
  }
  addText(source.length, false);
  return pieces;
}

function termOf(token: string): Term {
  if (/^(".*"|0|[1-9]\d*|true|false)$/.test(token))
    return { type: "literal", value: JSON.parse(token) as string | number | boolean };
  if (/^[a-z]\w*$/i.test(token)) return { type: "function", name: token };
  if (!/^(\.|\$\w*(\.\w+)*|(\.\w+)+)$/.test(token)) throw new Error(`${token} is not understood`);
  const [from = "", ...path] = token.split(".");
  return { type: "fields", from: from || ".", path: path.filter(Boolean) };
}

/** Uses up the tokens, as far as the parenthesis that closes it if it is nested. */
function pipelineOf(tokens: string[], isNested = false): Term {
  const commands: Command[] = [];
  for (let terms: Term[] = []; ;) {
    const token = tokens.shift();
    if (token !== undefined && token !== "|" && token !== ")") {
      terms.push(token === "(" ? pipelineOf(tokens, true) : termOf(token));
      continue;
    }
    const [first, ...rest] = terms;
    if (!first) throw new Error("a command is empty");
    commands.push([first, ...rest]);
    terms = [];
    if (token === "|") continue;
    if (isNested !== (token === ")")) throw new Error("parentheses do not match");
    return { type: "pipeline", commands };
  }
}

class Parser {
  constructor(
    private readonly pieces: Piece[],
    private readonly definitions: Definitions,
  ) {}

  /** The nodes up to the next `end` or `else`, and that action. */
  list(): { nodes: TemplateNode[]; closer?: string[] } {
    const nodes: TemplateNode[] = [];
    for (let piece = this.pieces.shift(); piece !== undefined; piece = this.pieces.shift()) {
      if (typeof piece === "string") {
        nodes.push({ type: "text", text: piece });
        continue;
      }
      const [word = "", ...rest] = piece;
      if (word === "end" || word === "else") return { nodes, closer: piece };
      if (word === "define") this.definitions.set(JSON.parse(rest.join(" ")) as string, this.untilEnd());
      else if (word === "if" || word === "with" || word === "range") nodes.push(this.block(word, rest));
      else if (rest[0] === ":=") nodes.push({ type: "declare", variable: word, value: pipelineOf(rest.slice(1)) });
      else nodes.push({ type: "print", value: pipelineOf(piece) });
    }
    return { nodes };
  }

  private untilEnd(): TemplateNode[] {
    const { nodes, closer } = this.list();
    if (closer?.join(" ") !== "end") throw new Error("an end is missing");
    return nodes;
  }

  private block(type: "if" | "with" | "range", tokens: string[]): TemplateNode {
    const declared = type === "range" ? tokens.splice(0, tokens.indexOf(":=") + 1) : [];
    const head = { type, variables: declared.filter((token) => token.startsWith("$")), value: pipelineOf(tokens) };
    const { nodes: body, closer = [] } = this.list();
    const [word, next, ...rest] = closer;
    if (word === "else" && next === "if") return { ...head, body, otherwise: [this.block("if", rest)] };
    if (word === undefined || next !== undefined) throw new Error("an end is missing");
    return { ...head, body, otherwise: word === "else" ? this.untilEnd() : [] };
  }
}

/** Gives a file's nodes, and adds what it defines to `definitions`. */
export function parseTemplate(source: string, definitions: Definitions): TemplateNode[] {
  const { nodes, closer } = new Parser(piecesOf(source), definitions).list();
  if (closer) throw new Error(`${closer.join(" ")} closes nothing`);
  return nodes;
}
