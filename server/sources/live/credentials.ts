import { readFile } from "node:fs/promises";
import type { RequestOptions } from "node:https";
import { KubeConfig } from "@kubernetes/client-node";
import { errorCode, errorMessage } from "../../input-error";
import type { Context, UserEntry } from "../kubeconfig";
import type { Credentials } from "./api-client";
import { runExecPlugin } from "./exec-plugin";
import { ReadError } from "./read-error";

/** Kubeconfigs, token files and certificates are rotated in place, so they are read again this often. */
const FILES_GOOD_FOR_MS = 60_000;
const RENEW_EARLY_MS = 10_000;
const RETRY_AFTER_MS = 5000;

function base64(pem: string | undefined): string | undefined {
  return pem && Buffer.from(pem).toString("base64");
}

/** One context's credentials. All requests share one sign-in. */
export class KubeconfigCredentials implements Credentials {
  private current: Promise<RequestOptions> | undefined;
  private goodUntil = 0;
  private obtainedAt = 0;

  constructor(
    private readonly context: Context,
    private readonly timeoutMs: number,
    private readonly signal: AbortSignal,
  ) {}

  options(): Promise<RequestOptions> {
    if (!this.current || Date.now() >= this.goodUntil) {
      this.goodUntil = Infinity;
      this.obtainedAt = Date.now();
      this.current = this.obtain().catch((error: unknown) => {
        this.goodUntil = Date.now() + RETRY_AFTER_MS;
        if (error instanceof ReadError) throw error;
        // Only a file error is known to quote nothing secret.
        const why =
          errorCode(error)?.startsWith("E") && !errorCode(error)?.startsWith("ERR_") ? `: ${errorMessage(error)}` : "";
        throw new ReadError("unauthorized", `The credentials or proxy URL of this context cannot be used${why}.`);
      });
    }
    return this.current;
  }

  /** After a 401. Many requests get one at the same time, and must not each run the plugin. */
  rejected(): void {
    this.goodUntil = Math.min(this.goodUntil, this.obtainedAt + RETRY_AFTER_MS);
  }

  private currentUser(): UserEntry {
    try {
      return this.context.currentUser?.() ?? this.context.user;
    } catch {
      // The file may be half-way through being rewritten.
      return this.context.user;
    }
  }

  private async obtain(): Promise<RequestOptions> {
    const { cluster = {} } = this.context;
    const user = this.currentUser();
    const issued = user.exec ? await runExecPlugin(this.context, user.exec, this.timeoutMs, this.signal) : undefined;
    const fileToken = user.tokenFile && (await readFile(user.tokenFile, "utf8")).trim();
    const server = cluster.server ?? "";
    const config = new KubeConfig();
    config.loadFromClusterAndUser(
      {
        name: "cluster",
        server,
        caFile: cluster["certificate-authority"],
        caData: cluster["certificate-authority-data"],
        // The library refuses plain HTTP, as from `kubectl proxy`, unless this is set.
        skipTLSVerify: cluster["insecure-skip-tls-verify"] === true || server.startsWith("http:"),
        tlsServerName: cluster["tls-server-name"],
        proxyUrl: cluster["proxy-url"],
      },
      {
        name: "user",
        token: fileToken || user.token || issued?.token,
        certFile: user["client-certificate"],
        certData: user["client-certificate-data"] ?? base64(issued?.clientCertificateData),
        keyFile: user["client-key"],
        keyData: user["client-key-data"] ?? base64(issued?.clientKeyData),
        username: user.username,
        password: user.password,
        impersonateUser: user.as,
        authProvider: user["auth-provider"],
      },
    );
    const options: RequestOptions = {};
    await config.applyToHTTPSOptions(options);
    const expiry = Date.parse(issued?.expirationTimestamp ?? "");
    if (!issued) this.goodUntil = Date.now() + FILES_GOOD_FOR_MS;
    else if (!Number.isNaN(expiry)) this.goodUntil = Math.max(expiry - RENEW_EARLY_MS, Date.now() + RETRY_AFTER_MS);
    return options;
  }
}
