import { ReadError } from "./read-error";

const REMEMBER_MS = 60_000;

/** Of one optional permission, by namespace. Asking again and again would only fill the audit log with 403s. */
export class Refusals {
  private readonly known = new Map<string, { refusal: ReadError; until: number }>();

  /** Runs a request, unless one in its namespace was refused a moment ago. That refusal is then given again. */
  async unlessRefused<Reply>(namespace: string, request: () => Promise<Reply>): Promise<Reply> {
    const known = this.known.get(namespace);
    if (known && performance.now() < known.until) throw known.refusal;
    try {
      return await request();
    } catch (error) {
      if (error instanceof ReadError && error.state === "forbidden")
        this.known.set(namespace, { refusal: error, until: performance.now() + REMEMBER_MS });
      throw error;
    }
  }
}
