// The fields of the kinds that share a Service's calls out among backends.
import { MASKED } from "./container-words";
import {
  constant,
  Field,
  integer,
  list,
  numberOrName,
  optionalList,
  optionalSection,
  requiredText,
  section,
  text,
} from "./fields";
import { identity, metadata } from "./metadata";

const reference = { group: text, kind: text, namespace: text, name: requiredText, port: integer };

/** Never a header's or a parameter's value, which can be a secret. */
const names = optionalList(section({ name: requiredText }));

const rule = section({
  matches: optionalList(
    section({
      /** Only whether it is the root. */
      path: optionalSection({ type: text, value: text.transform((value = "/") => (value === "/" ? value : MASKED)) }),
      /** A word in an HTTPRoute, and an object in a GRPCRoute. Only whether there is one. */
      method: new Field((value) => (value ? "named" : undefined)),
      headers: names,
      queryParams: names,
    }),
  ),
  filters: optionalList(section({ type: text, requestHeaderModifier: optionalSection({ set: names, add: names }) })),
  backendRefs: list(section({ ...reference, weight: integer })),
});

const routeFields = {
  /** HTTPRoutes come in two API groups. */
  apiVersion: requiredText,
  metadata: section({ ...identity, creationTimestamp: text }),
  spec: section({
    hostnames: list(requiredText),
    parentRefs: list(section({ ...reference, sectionName: text })),
    rules: list(rule),
  }),
};

/** Whether each parent took the route, and may use its backends. */
const status = optionalSection({
  parents: list(
    section({
      parentRef: section(reference),
      controllerName: text,
      conditions: list(section({ type: requiredText, status: requiredText, reason: text })),
    }),
  ),
});

export const ROUTE_FIELDS = {
  HTTPRoute: section({ kind: constant("HTTPRoute"), ...routeFields, status }),
  GRPCRoute: section({ kind: constant("GRPCRoute"), ...routeFields, status }),
  TCPRoute: section({ kind: constant("TCPRoute"), ...routeFields, status }),
  TLSRoute: section({ kind: constant("TLSRoute"), ...routeFields, status }),
  TrafficSplit: section({
    kind: constant("TrafficSplit"),
    apiVersion: requiredText,
    metadata,
    spec: section({ service: requiredText, backends: list(section({ service: requiredText, weight: numberOrName })) }),
  }),
  ServiceProfile: section({
    kind: constant("ServiceProfile"),
    metadata,
    spec: section({
      dstOverrides: list(section({ authority: requiredText, weight: numberOrName })),
      /** Only whether it has any. */
      routes: optionalList(section({})).transform((routes) => routes?.slice(0, 1)),
    }),
  }),
};

export const ROUTE_KINDS = Object.keys(ROUTE_FIELDS) as (keyof typeof ROUTE_FIELDS)[];
