// Apart from the fields of objects, so that a page can have it without loading a YAML parser.

/** Names an object of any kind, read or not. Cluster-scoped objects have an empty namespace. */
export interface ObjectRef {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
}

type Name = Omit<ObjectRef, "kind">;

export function qualifiedName(named: Name | { metadata: Name }): string {
  const { namespace, name } = "metadata" in named ? named.metadata : named;
  return namespace ? `${namespace}/${name}` : name;
}
