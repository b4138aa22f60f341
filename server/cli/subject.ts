// Reads what `diagnose` is asked about.
import { parsePastedName } from "@/lib/naming/pasted-name";
import type { Subject } from "@/lib/naming/subject";
import { InputError } from "../input-error";

export function parseSubject(text: string | undefined, { namespace, link }: Omit<Subject, "name">): Subject {
  if (text === undefined) return { namespace, link };
  const name = parsePastedName(text);
  // It is not quoted, since a URL may hold a password.
  if (!name)
    throw new InputError(
      "That is not a name or an address. Give one such as cart-east, shop/cart-east, cart-east.shop.svc.cluster.local:8080 or a URL.",
    );
  const own = name.service?.namespace;
  const isElsewhere = own !== undefined && namespace !== undefined && own !== namespace;
  if (isElsewhere && name.otherReading && name.host === undefined)
    return { name: { ...name, service: name.otherReading }, namespace, link };
  if (isElsewhere)
    throw new InputError(
      `The name is in namespace ${own}, but you asked for namespace ${namespace}. Give only one namespace.`,
    );
  return { name, namespace, link };
}

/** NAMESPACE/NAME, if that is known before any cluster is read. */
export function qualifiedSubject({ name, namespace }: Subject): string | undefined {
  const place = name?.service?.namespace ?? namespace;
  return name?.service && place !== undefined ? `${place}/${name.service.name}` : undefined;
}
