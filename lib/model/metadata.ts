// The parts that objects of every kind share.
import { list, optionalSection, requiredText, section, textMap } from "./lenient";
import { keptAnnotations } from "./mask";

export const identity = {
  name: requiredText,
  namespace: requiredText,
  labels: textMap,
  annotations: textMap.transform(keptAnnotations),
};

export const metadata = section(identity);

export const labelSelector = optionalSection({
  matchLabels: textMap,
  matchExpressions: list(section({ key: requiredText, operator: requiredText, values: list(requiredText) })),
});
