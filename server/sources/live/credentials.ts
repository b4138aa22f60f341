import { errorCode, errorMessage } from "../../input-error";
import type { Credentials, RequestAuth } from "./api-client";
import { PluginHangError, runExecPlugin } from "./exec-plugin";
import type { Context, ExecEntry, UserEntry } from "./kubeconfig";
import { ReadError } from "./read-error";
import { requestAuthOf } from "./request-auth";

/** Token files and certificates are rotated in place, so they are read again this often. */
const FILES_GOOD_FOR_MS = 60_000;
const RENEW_EARLY_MS = 10_000;
const RETRY_AFTER_MS = 5000;
/** After each failure in a row. A plugin may open a browser every time that it runs. */
const PLUGIN_PAUSES_MS = [10_000, 60_000, 120_000, 300_000];
/** One that hangs is waiting for a person, and starts at this step. */
const AFTER_A_HANG = 3;

/** Like kubectl, it runs no plugin for a user who has credentials of their own. */
function pluginOf(user: UserEntry): ExecEntry | undefined {
  const hasCertificate = !!(user["client-certificate"] ?? user["client-certificate-data"]);
  return (user.token ?? user.tokenFile ?? user.username) || hasCertificate ? undefined : (user.exec ?? undefined);
}

/** One context's credentials. All requests share one sign-in. Times are `performance.now()`, but for `expiresAt`. */
export class KubeconfigCredentials implements Credentials {
  private current: Promise<RequestAuth> | undefined;
  private goodUntil = 0;
  private obtainedAt = 0;
  private expiresAt = Infinity;
  private failures = 0;
  private state: "new" | "renewing" | "settled" | "rejected" = "new";

  constructor(
    private context: Context,
    private readonly timeoutMs: number,
    private readonly signal: AbortSignal,
  ) {}

  options(): Promise<RequestAuth> {
    const now = performance.now();
    const hasExpired = Date.now() >= this.expiresAt - RENEW_EARLY_MS && now >= this.obtainedAt + RETRY_AFTER_MS;
    if (!this.current || now >= this.goodUntil || hasExpired) this.current = this.renew();
    return this.state === "renewing" ? this.withinTimeout(this.current) : this.current;
  }

  /** After a 401. Many requests get one at the same time, and must not each run the plugin. */
  rejected(): void {
    if (this.state !== "settled") return;
    this.state = "rejected";
    // A token that has served for a while has merely run out.
    if (performance.now() - this.obtainedAt > FILES_GOOD_FOR_MS) this.failures = 0;
    const pause = this.failures++ === 0 ? RETRY_AFTER_MS : this.pauseAfter(this.failures);
    this.goodUntil = Math.min(this.goodUntil, this.obtainedAt + pause);
  }

  /** For a user entry that has changed in the kubeconfig. */
  replace(user: UserEntry): void {
    this.context = { ...this.context, user };
    this.failures = 0;
    this.goodUntil = 0;
  }

  private pauseAfter(failures: number): number {
    if (!pluginOf(this.context.user)) return RETRY_AFTER_MS;
    return PLUGIN_PAUSES_MS[Math.min(failures, PLUGIN_PAUSES_MS.length) - 1] ?? RETRY_AFTER_MS;
  }

  private async renew(): Promise<RequestAuth> {
    const { context } = this;
    const isFirst = this.state === "new";
    // Credentials that were never rejected end a run of failures.
    if (this.state === "settled" && this.expiresAt !== Infinity) this.failures = 0;
    Object.assign(this, { goodUntil: Infinity, expiresAt: Infinity, state: isFirst ? "new" : "renewing" });
    let lifeMs = Infinity;
    try {
      const exec = pluginOf(context.user);
      const issued = exec && (await runExecPlugin(context, exec, this.timeoutMs, this.signal));
      const auth = await requestAuthOf(context, issued);
      if (issued) this.expiresAt = Date.parse(issued.expirationTimestamp ?? "") || Infinity;
      else lifeMs = FILES_GOOD_FOR_MS;
      return auth;
    } catch (error) {
      this.failures = Math.max(this.failures + 1, error instanceof PluginHangError ? AFTER_A_HANG : 0);
      lifeMs = this.pauseAfter(this.failures);
      if (error instanceof ReadError) throw error;
      // Only a file error is known to quote nothing secret.
      const why =
        errorCode(error)?.startsWith("E") && !errorCode(error)?.startsWith("ERR_") ? `: ${errorMessage(error)}` : "";
      throw new ReadError("unauthorized", `The credentials or proxy URL of this context cannot be used${why}.`);
    } finally {
      this.obtainedAt = performance.now();
      this.state = "settled";
      this.goodUntil = this.context === context ? this.obtainedAt + lifeMs : 0;
    }
  }

  /** A sign-in on the terminal may take minutes, and meanwhile what was read before must not pass for current. */
  private async withinTimeout(pending: Promise<RequestAuth>): Promise<RequestAuth> {
    let timer: NodeJS.Timeout | undefined;
    const waiting = new ReadError(
      "unauthorized",
      "The credential plugin is waiting for a sign-in in mirrorpath's terminal.",
    );
    const late = new Promise<never>((_, reject) => (timer = setTimeout(() => reject(waiting), this.timeoutMs + 1000)));
    return Promise.race([pending, late]).finally(() => clearTimeout(timer));
  }
}
