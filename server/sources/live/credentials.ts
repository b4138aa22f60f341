import { readFile } from "node:fs/promises";
import type { Agent, OutgoingHttpHeaders } from "node:http";
import type { RequestOptions } from "node:https";
import { errorCode, errorMessage } from "../../input-error";
import type { Context, UserEntry } from "./kubeconfig";
import type { Credentials, SignIn } from "./api-client";
import { runExecPlugin } from "./exec-plugin";
import { ReadError } from "./read-error";
import type { TlsSettings } from "./transport";

/** Kubeconfigs, token files and certificates are rotated in place, so they are read again this often. */
const FILES_GOOD_FOR_MS = 60_000;
const RENEW_EARLY_MS = 10_000;
const RETRY_AFTER_MS = 5000;

async function pem(file: string | undefined, base64: string | undefined): Promise<string | undefined> {
  return file ? readFile(file, "utf8") : base64 && Buffer.from(base64, "base64").toString();
}

function headersOf(user: UserEntry, token: string | undefined): OutgoingHttpHeaders {
  const basic = user.username && `Basic ${Buffer.from(`${user.username}:${user.password ?? ""}`).toString("base64")}`;
  const authorization = token ? `Bearer ${token.trim()}` : basic;
  return {
    ...(authorization && { authorization }),
    ...(user.as && { "impersonate-user": user.as }),
    ...(user["as-groups"]?.length && { "impersonate-group": user["as-groups"] }),
  };
}

/** The client library takes most of a second to load, so it is left to the contexts that need a proxy or a provider. */
async function withLibrary({ cluster = {} }: Context, user: UserEntry, { tls, headers }: SignIn): Promise<SignIn> {
  const proxyUrl = cluster["proxy-url"];
  if (!proxyUrl && !user["auth-provider"]) return { tls, headers };
  const { KubeConfig } = await import("@kubernetes/client-node");
  const server = cluster.server ?? "";
  const config = new KubeConfig();
  config.loadFromClusterAndUser(
    // The library refuses plain HTTP, as from `kubectl proxy`, unless verifying is off.
    { name: "cluster", server, proxyUrl, skipTLSVerify: server.startsWith("http:") },
    { name: "user", authProvider: user["auth-provider"] },
  );
  const options: RequestOptions = { ...tls };
  await config.applyToHTTPSOptions(options);
  const authorization = (options.headers as OutgoingHttpHeaders | undefined)?.Authorization;
  return {
    tls,
    headers: { ...(typeof authorization === "string" && { authorization }), ...headers },
    agent: proxyUrl ? (options.agent as Agent) : undefined,
  };
}

/** One context's credentials. All requests share one sign-in. */
export class KubeconfigCredentials implements Credentials {
  private current: Promise<SignIn> | undefined;
  private goodUntil = 0;
  private obtainedAt = 0;

  constructor(
    private readonly context: Context,
    private readonly timeoutMs: number,
    private readonly signal: AbortSignal,
  ) {}

  options(): Promise<SignIn> {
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

  private async obtain(): Promise<SignIn> {
    const { cluster = {} } = this.context;
    const user = this.currentUser();
    const issued = user.exec ? await runExecPlugin(this.context, user.exec, this.timeoutMs, this.signal) : undefined;
    const fileToken = user.tokenFile && (await readFile(user.tokenFile, "utf8")).trim();
    const tls: TlsSettings = {
      ca: await pem(cluster["certificate-authority"], cluster["certificate-authority-data"]),
      cert: (await pem(user["client-certificate"], user["client-certificate-data"])) ?? issued?.clientCertificateData,
      key: (await pem(user["client-key"], user["client-key-data"])) ?? issued?.clientKeyData,
      ...(cluster["tls-server-name"] && { servername: cluster["tls-server-name"] }),
      ...(cluster["insecure-skip-tls-verify"] && { rejectUnauthorized: false }),
    };
    const headers = headersOf(user, fileToken || user.token || issued?.token);
    const signIn = await withLibrary(this.context, user, { tls, headers });
    const expiry = Date.parse(issued?.expirationTimestamp ?? "");
    if (!issued) this.goodUntil = Date.now() + FILES_GOOD_FOR_MS;
    else if (!Number.isNaN(expiry)) this.goodUntil = Math.max(expiry - RENEW_EARLY_MS, Date.now() + RETRY_AFTER_MS);
    return signIn;
  }
}
