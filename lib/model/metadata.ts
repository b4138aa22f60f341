// The parts that objects of every kind share.
import { list, optionalSection, Reader, requiredText, section, textMap } from "./fields";
import { keptAnnotations } from "../ingest/mask";

export const identity = {
  name: requiredText,
  namespace: requiredText,
  labels: textMap,
  annotations: new Reader(keptAnnotations),
};

export const metadata = section(identity);

export const labelSelector = optionalSection({
  matchLabels: textMap,
  matchExpressions: list(section({ key: requiredText, operator: requiredText, values: list(requiredText) })),
});
