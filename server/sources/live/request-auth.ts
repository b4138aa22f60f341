// Turns a context, and what its plugin issued, into what each request needs.
import { readFile } from "node:fs/promises";
import type { Agent } from "node:http";
import type { RequestOptions } from "node:https";
import { KubeConfig } from "@kubernetes/client-node/dist/config.js";
import { OpenIDConnectAuth } from "@kubernetes/client-node/dist/oidc_auth.js";
import { shellQuote } from "@/lib/fixes/shell";
import { section, text } from "@/lib/model/fields";
import { errorCode } from "../../input-error";
import type { RequestAuth } from "./api-client";
import type { ExecCredential } from "./exec-plugin";
import type { Context } from "./kubeconfig";
import { proxyUrlOf } from "./proxy";
import { ReadError } from "./read-error";
import { systemRoots } from "./system-roots";

const authProvider = section({ name: text, config: section({ "id-token": text }) });

function expiredProvider({ name }: Context): ReadError {
  return new ReadError(
    "unauthorized",
    `The auth-provider token of this context has expired. Run kubectl --context ${shellQuote(name)} get namespaces, which renews it in the kubeconfig. If that fails too, sign in again.`,
  );
}

/** Renewing it would use up the refresh token, and the new one could not be written to the kubeconfig. */
function oidcToken(context: Context): string | undefined {
  const { name, config } = authProvider.parse(context.user["auth-provider"]);
  if (name !== "oidc") return undefined;
  const token = config["id-token"];
  if (!token || OpenIDConnectAuth.expirationFromToken(token) * 1000 <= Date.now()) throw expiredProvider(context);
  return token;
}

function usesSystemRoots({ cluster = {} }: Context): boolean {
  return (
    !!cluster.server?.startsWith("https:") && !cluster["certificate-authority"] && !cluster["insecure-skip-tls-verify"]
  );
}

/** The client library makes the TLS options, headers and proxy agent. It lacks `tokenFile` and `as-groups`. */
export async function requestAuthOf(context: Context, issued: ExecCredential = {}): Promise<RequestAuth> {
  const { cluster = {}, user } = context;
  const [server, proxyUrl] = [cluster.server ?? "", proxyUrlOf(context)];
  const fileToken = user.tokenFile && (await readFile(user.tokenFile, "utf8")).trim();
  const token = (fileToken || user.token || issued.token || oidcToken(context))?.trim();
  const config = new KubeConfig();
  config.loadFromClusterAndUser(
    {
      name: "cluster",
      server,
      caFile: cluster["certificate-authority"],
      caData:
        cluster["certificate-authority-data"] ||
        (usesSystemRoots(context) ? Buffer.from(systemRoots().join("\n")).toString("base64") : undefined),
      tlsServerName: cluster["tls-server-name"],
      proxyUrl,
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
      authProvider: token ? undefined : user["auth-provider"],
      impersonateUser: user.as,
    },
  );
  const options: RequestOptions = { cert: issued.clientCertificateData, key: issued.clientKeyData };
  const { headers } = await config.applyToFetchOptions(options).catch((error: unknown) => {
    throw user["auth-provider"] && !errorCode(error) ? expiredProvider(context) : error;
  });
  const { ca, cert, key, servername, rejectUnauthorized, agent } = options;
  return {
    tls: {
      ca,
      // For Go, any certificate that it is given ends a chain, an intermediate too.
      allowPartialTrustChain: true,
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
    agent: proxyUrl ? (agent as Agent) : undefined,
  };
}
