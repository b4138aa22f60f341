import * as z from "zod";
import type { Immutable } from "../collections";

const fieldChange = z.object({
  /** The kind `Cluster` stands for a change in what could be read. */
  object: z.object({ cluster: z.string(), kind: z.string(), namespace: z.string(), name: z.string() }),
  /** Empty when the whole object was created or deleted. */
  field: z.string(),
  /** Null for what was not there. */
  before: z.string().nullable(),
  after: z.string().nullable(),
});

export const changesSchema = z.object({
  since: z.iso.datetime(),
  until: z.iso.datetime(),
  fields: z.array(fieldChange),
  /** How many more fields changed than are listed. */
  omitted: z.number(),
});

export type FieldChange = Immutable<z.infer<typeof fieldChange>>;
export type Changes = Immutable<z.infer<typeof changesSchema>>;
