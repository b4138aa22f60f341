// Which incidents are asked for, in a URL or on the command line.
import * as z from "zod";
import { INCIDENT_STATUSES } from "../model/vocabulary";

const UNIT_MS: Record<string, number> = { m: 60_000, h: 3_600_000, d: 86_400_000 };
const AGE = /^(\d{1,5})([mhd])$/;
const A_TIME = "must be a time such as 2026-01-31T12:00:00Z, a date, or an age such as 90m, 12h or 7d";

const text = z.string().max(500, "must be at most 500 characters").optional();
const time = z
  .union([z.iso.datetime({ offset: true }), z.iso.date(), z.string().regex(AGE, A_TIME)], A_TIME)
  .optional();

function count(least: number, most: number): z.ZodCoercedNumber {
  const error = `must be a whole number from ${least} to ${most}`;
  return z.coerce.number(error).int(error).min(least, error).max(most, error);
}

export const filterSchema = z.object({
  q: text.describe("Words that its names, codes or summaries must all have"),
  cluster: text.describe("A cluster at either end of its Links"),
  link: text.describe("NAME, NAMESPACE/NAME or CLUSTER/NAMESPACE/NAME"),
  mirror: text.describe("NAME, NAMESPACE/NAME or CLUSTER/NAMESPACE/NAME"),
  code: text.describe("A finding's code"),
  status: z.enum(INCIDENT_STATUSES, "must be failing, degraded or at-risk").optional(),
  state: z.enum(["ongoing", "ended"], "must be ongoing or ended").optional(),
  since: time.describe("It went on at or after this time, date or age"),
  until: time.describe("It started at or before this time, date or age"),
  limit: count(1, 1000).default(100),
  offset: count(0, 1_000_000).default(0),
});

export type IncidentFilter = Omit<z.output<typeof filterSchema>, "since" | "until"> & {
  since?: number;
  until?: number;
};

function timeOf(written: string | undefined, now: number): number | undefined {
  if (written === undefined) return undefined;
  const [, amount, unit = ""] = AGE.exec(written) ?? [];
  return amount === undefined ? Date.parse(written) : now - Number(amount) * (UNIT_MS[unit] ?? 0);
}

/** An empty value is no filter. `problem` starts with the name of the parameter. */
export function parseFilter(
  query: Partial<Record<string, string>>,
  now: number,
): { filter: IncidentFilter } | { problem: string } {
  const { data, error } = filterSchema.safeParse(
    Object.fromEntries(Object.entries(query).filter(([, value]) => value)),
  );
  if (error) return { problem: `${String(error.issues[0]?.path[0])} ${error.issues[0]?.message ?? ""}.` };
  return { filter: { ...data, since: timeOf(data.since, now), until: timeOf(data.until, now) } };
}
