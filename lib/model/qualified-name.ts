// Apart from the schemas, so that a page can have it without loading zod.
import type { ObjectRef, Subject } from "./objects";

export function qualifiedName(subject: Subject | Omit<ObjectRef, "kind">): string {
  const { namespace, name } = "metadata" in subject ? subject.metadata : subject;
  return namespace ? `${namespace}/${name}` : name;
}
