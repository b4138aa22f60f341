// Signs in with a vetted login. It shares no code with the user's own credentials, which may run plugins and read files.
import { lookup, type LookupAddress } from "node:dns";
import type { LookupFunction } from "node:net";
import { checkServerIdentity, type PeerCertificate } from "node:tls";
import { isIp, isOffLimits } from "@/lib/net/ip";
import type { Credentials } from "../live/api-client";
import type { Login } from "./vet";

/** The addresses that are checked are the ones that are dialled, so a name cannot lead somewhere else in between. */
export function withinLimits(resolve: LookupFunction): LookupFunction {
  return (host, options, done) =>
    resolve(host, options, (error, found: string | LookupAddress[], family) => {
      if (error) {
        done(error, found, family);
        return;
      }
      const addresses = typeof found === "string" ? [found] : found.map(({ address }) => address);
      if (addresses.some(isOffLimits))
        done(new Error("its name leads to a link-local, metadata or other special address, which is blocked"), []);
      else done(null, found, family);
    });
}

export function loginCredentials(login: Login, resolve: LookupFunction = lookup): Credentials {
  const { authority, serverName, token, certificate, key } = login;
  const tls = {
    lookup: withinLimits(resolve),
    rejectUnauthorized: true,
    ca: authority,
    cert: certificate,
    key,
    ...(serverName && !isIp(serverName) && { servername: serverName }),
    checkServerIdentity: (host: string, shown: PeerCertificate) => checkServerIdentity(serverName ?? host, shown),
  };
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  return { options: () => Promise.resolve({ tls, headers }), rejected: () => undefined };
}
