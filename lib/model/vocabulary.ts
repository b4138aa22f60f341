// Apart from the schema, so that a page can have these without loading zod.
export const LANES = ["traffic", "probe", "api"] as const;
/** Worst first. */
export const STATUSES = ["failing", "degraded", "unknown", "untested", "working"] as const;
/** Worst first. */
export const INCIDENT_STATUSES = ["failing", "degraded", "at-risk"] as const;
