import type { LabelSelector } from "../model/objects";

type Labels = Record<string, string> | undefined;

/** A Service's selector. An empty one selects nothing. */
export function selects(selector: Labels, labels: Labels): boolean {
  const wanted = Object.entries(selector ?? {});
  return wanted.length > 0 && wanted.every(([key, value]) => labels?.[key] === value);
}

/** A Link's selector. Unlike elsewhere in Kubernetes, an empty one matches nothing. */
export function linkSelects(selector: LabelSelector, labels: Labels): boolean {
  const exact = Object.entries(selector?.matchLabels ?? {}).map(([key, value]) => ({
    key,
    operator: "In",
    values: [value],
  }));
  const terms = [...exact, ...(selector?.matchExpressions ?? [])];
  return (
    terms.length > 0 &&
    terms.every(({ key, operator, values }) => {
      const value = labels?.[key];
      if (operator === "Exists") return value !== undefined;
      if (operator === "DoesNotExist") return value === undefined;
      const isListed = value !== undefined && values.includes(value);
      return operator === "In" ? isListed : operator === "NotIn" && !isListed;
    })
  );
}
