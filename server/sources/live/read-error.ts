import type { ReadState } from "@/lib/model/snapshot";

export type FailedState = Extract<ReadState, "forbidden" | "unauthorized" | "unreachable" | "not-served">;

interface Details {
  status?: number;
  /** `down`: no reply came, or it stopped coming. `cut`: it ended too soon. */
  connection?: "down" | "cut";
  retryAfterMs?: number;
}

/** Why a request to an API server failed, in words that are safe to show. */
export class ReadError extends Error {
  readonly status: Details["status"];
  readonly connection: Details["connection"];
  readonly retryAfterMs: number;

  constructor(
    readonly state: FailedState,
    message: string,
    { status, connection, retryAfterMs = 0 }: Details = {},
  ) {
    super(message);
    this.status = status;
    this.connection = connection;
    this.retryAfterMs = retryAfterMs;
  }
}
