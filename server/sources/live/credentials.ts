import { readFile } from "node:fs/promises";
import type { Agent } from "node:http";
import type { RequestOptions } from "node:https";
import { KubeConfig } from "@kubernetes/client-node/dist/config.js";
import { errorCode, errorMessage } from "../../input-error";
import type { Context, UserEntry } from "./kubeconfig";
import type { Credentials, RequestAuth } from "./api-client";
import { runExecPlugin, type ExecCredential } from "./exec-plugin";
import { ReadError } from "./read-error";

/** Kubeconfigs, token files and certificates are rotated in place, so they are read again this often. */
const FILES_GOOD_FOR_MS = 60_000;
const RENEW_EARLY_MS = 10_000;
const RETRY_AFTER_MS = 5000;

/** The client library makes the TLS options, headers and proxy agent. It lacks `tokenFile` and `as-groups`. */
async function requestAuthOf(
  { cluster = {} }: Context,
  user: UserEntry,
  issued: ExecCredential = {},
): Promise<RequestAuth> {
  const server = cluster.server ?? "";
  const fileToken = user.tokenFile && (await readFile(user.tokenFile, "utf8")).trim();
  const token = (fileToken || user.token || issued.token)?.trim();
  const config = new KubeConfig();
  config.loadFromClusterAndUser(
    {
      name: "cluster",
      server,
      caFile: cluster["certificate-authority"],
      caData: cluster["certificate-authority-data"],
      tlsServerName: cluster["tls-server-name"],
      proxyUrl: cluster["proxy-url"],
      // The library refuses plain HTTP, as from `kubectl proxy`, unless verifying is off.
      skipTLSVerify: cluster["insecure-skip-tls-verify"] === true || server.startsWith("http:"),
    },
    {
      name: "user",
      certFile: user["client-certificate"],
      certData: user["client-certificate-data"],
      keyFile: user["client-key"],
      keyData: user["client-key-data"],
      ...(token ? { token } : { username: user.username, password: user.password ?? "" }),
      authProvider: user["auth-provider"],
      impersonateUser: user.as,
    },
  );
  const options: RequestOptions = { cert: issued.clientCertificateData, key: issued.clientKeyData };
  const { headers } = await config.applyToFetchOptions(options);
  const { ca, cert, key, servername, rejectUnauthorized, agent } = options;
  return {
    tls: {
      ca,
      cert,
      key,
      ...(servername && { servername }),
      ...(rejectUnauthorized === false && { rejectUnauthorized }),
    },
    headers: {
      ...Object.fromEntries(headers as Iterable<[string, string]>),
      ...(user["as-groups"]?.length && { "impersonate-group": user["as-groups"] }),
    },
    // Without a proxy, HTTP/2 is used, which needs no agent.
    agent: cluster["proxy-url"] ? (agent as Agent) : undefined,
  };
}

/** One context's credentials. All requests share one sign-in. */
export class KubeconfigCredentials implements Credentials {
  private current: Promise<RequestAuth> | undefined;
  private goodUntil = 0;
  private obtainedAt = 0;

  constructor(
    private readonly context: Context,
    private readonly timeoutMs: number,
    private readonly signal: AbortSignal,
  ) {}

  options(): Promise<RequestAuth> {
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

  private async obtain(): Promise<RequestAuth> {
    const user = this.currentUser();
    const issued = user.exec ? await runExecPlugin(this.context, user.exec, this.timeoutMs, this.signal) : undefined;
    const auth = await requestAuthOf(this.context, user, issued);
    const expiry = Date.parse(issued?.expirationTimestamp ?? "");
    if (!issued) this.goodUntil = Date.now() + FILES_GOOD_FOR_MS;
    else if (!Number.isNaN(expiry)) this.goodUntil = Math.max(expiry - RENEW_EARLY_MS, Date.now() + RETRY_AFTER_MS);
    return auth;
  }
}
