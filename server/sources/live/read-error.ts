import type { ReadState } from "@/lib/model/snapshot";

export type FailedState = Extract<ReadState, "forbidden" | "unauthorized" | "unreachable" | "not-served">;

/** Why a request to an API server failed, in words that are safe to show. */
export class ReadError extends Error {
  constructor(
    readonly state: FailedState,
    message: string,
    readonly status?: number,
  ) {
    super(message);
  }
}
