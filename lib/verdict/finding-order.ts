import { unique } from "../collections";
import type { Finding } from "../model/report";
import type { Mark } from "./impact";

/** Looks findings up, and puts them in the order in which a request meets them, which is the report's. */
export class FindingOrder {
  private readonly places: Map<string, number>;

  constructor(private readonly findings: Finding[]) {
    this.places = new Map(findings.map(({ id }, index) => [id, index]));
  }

  get(id: string): Finding | undefined {
    return this.findings[this.places.get(id) ?? -1];
  }

  sorted(ids: string[]): string[] {
    return unique(ids).sort((a, b) => (this.places.get(a) ?? 0) - (this.places.get(b) ?? 0));
  }

  firstOf(marks: Mark[]): Finding | undefined {
    if (marks.length === 0) return undefined;
    const [id = ""] = this.sorted(marks.map((mark) => mark.id));
    return this.get(id);
  }
}
