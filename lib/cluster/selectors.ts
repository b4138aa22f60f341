import { memoize } from "../memo";
import type { LabelSelector } from "../model/metadata";

type Labels = Record<string, string> | undefined;

/** A Service's selector. An empty one selects nothing. */
export function selects(selector: Labels, labels: Labels): boolean {
  const wanted = Object.entries(selector ?? {});
  return wanted.length > 0 && wanted.every(([key, value]) => labels?.[key] === value);
}

type Term = NonNullable<LabelSelector>["matchExpressions"][number];

const termsOf = memoize(({ matchLabels = {}, matchExpressions }: NonNullable<LabelSelector>): Term[] => [
  ...Object.entries(matchLabels).map(([key, value]) => ({ key, operator: "In", values: [value] })),
  ...matchExpressions,
]);

function holds({ key, operator, values }: Term, labels: Labels): boolean {
  const value = labels?.[key];
  if (operator === "Exists") return value !== undefined;
  if (operator === "DoesNotExist") return value === undefined;
  const isListed = value !== undefined && values.includes(value);
  return operator === "In" ? isListed : operator === "NotIn" && !isListed;
}

/** An ordinary label selector. An empty one matches everything, and an absent one nothing. */
export function matches(selector: LabelSelector, labels: Labels): boolean {
  return selector !== undefined && termsOf(selector).every((term) => holds(term, labels));
}

export function isEmptySelector(selector: LabelSelector): boolean {
  return selector === undefined || termsOf(selector).length === 0;
}

/** A Link's selector. Unlike elsewhere in Kubernetes, an empty one matches nothing. */
export function linkSelects(selector: LabelSelector, labels: Labels): boolean {
  return !isEmptySelector(selector) && matches(selector, labels);
}
