import { isRecord } from "@/lib/model/fields";
import { fieldOf, FUNCTIONS, isTrue, textOf, type TemplateFunction } from "./template-functions";
import { parseTemplate, type Command, type Definitions, type TemplateNode, type Term } from "./template-syntax";

/** The variables in reach, and "." as one of them. */
type Scope = Record<string, unknown>;

/** Go ranges over a map in the order of its keys. */
function entriesOf(value: unknown): [unknown, unknown][] {
  if (Array.isArray(value)) return [...value.entries()];
  if (!isRecord(value)) throw new Error(`${JSON.stringify(value)} cannot be ranged over`);
  return Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
}

/** A chart's template files, which share their definitions. */
export class Templates {
  private readonly named: Definitions = new Map();
  private readonly functions: Record<string, TemplateFunction> = {
    ...FUNCTIONS,
    include: (name, data) => this.render(textOf(name), data),
  };

  add(name: string, source: string): void {
    this.named.set(name, parseTemplate(source, this.named));
  }

  render(name: string, data: unknown): string {
    const nodes = this.named.get(name);
    if (!nodes) throw new Error(`there is no template ${name}`);
    return this.run(nodes, { ".": data, $: data });
  }

  private run(nodes: TemplateNode[], outer: Scope): string {
    const scope = { ...outer };
    return nodes.map((node) => this.runOne(node, scope)).join("");
  }

  private runOne(node: TemplateNode, scope: Scope): string {
    if (node.type === "text") return node.text;
    const value = this.evaluate(node.value, scope);
    if (node.type === "print") return textOf(value);
    if (node.type === "declare") {
      scope[node.variable] = value;
      return "";
    }
    if (!isTrue(value)) return this.run(node.otherwise, scope);
    if (node.type !== "range") return this.run(node.body, node.type === "with" ? { ...scope, ".": value } : scope);
    const turns = entriesOf(value).map(([key, item]) => {
      const given = node.variables.length === 2 ? [key, item] : [item];
      const variables = Object.fromEntries(node.variables.map((name, index) => [name, given[index]]));
      return this.run(node.body, { ...scope, ...variables, ".": item });
    });
    return turns.join("");
  }

  private evaluate(term: Term, scope: Scope): unknown {
    switch (term.type) {
      case "literal":
        return term.value;
      case "fields":
        if (!Object.hasOwn(scope, term.from)) throw new Error(`${term.from} is not declared`);
        return term.path.reduce(fieldOf, scope[term.from]);
      case "function":
        return this.call([term], [], scope);
      case "pipeline":
        return term.commands.reduce<unknown[]>((piped, command) => [this.call(command, piped, scope)], [])[0];
    }
  }

  private call([first, ...terms]: Command, piped: unknown[], scope: Scope): unknown {
    const args = [...terms.map((term) => this.evaluate(term, scope)), ...piped];
    const callee = first.type === "function" ? fieldOf(this.functions, first.name) : this.evaluate(first, scope);
    if (typeof callee === "function") return (callee as TemplateFunction)(...args);
    if (first.type === "function") throw new Error(`there is no function ${first.name}`);
    if (args.length > 0) throw new Error(`${JSON.stringify(callee)} takes no arguments`);
    return callee;
  }
}
