// The parts that objects of every kind share.
import { keptAnnotations } from "./annotations";
import { Field, list, optionalSection, requiredText, section, textMap, type Output } from "./fields";

export const identity = {
  name: requiredText,
  namespace: requiredText,
  labels: textMap,
  annotations: new Field((annotations) => keptAnnotations(annotations)),
};

export const metadata = section(identity);

export const selectorFields = {
  matchLabels: textMap,
  matchExpressions: list(section({ key: requiredText, operator: requiredText, values: list(requiredText) })),
};

export const labelSelector = optionalSection(selectorFields);

export type LabelSelector = Output<typeof labelSelector>;
