// The CAs that kubectl trusts when a kubeconfig names none. Node.js by itself trusts only the list that it ships with.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import tls from "node:tls";
import { present } from "@/lib/collections";

/** Where Debian, Fedora, openSUSE, and Alpine and macOS keep their bundle. */
const BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/ssl/cert.pem",
];

function filesAt(path: string): string[] {
  try {
    return statSync(path).isDirectory()
      ? readdirSync(path).flatMap((name) => filesAt(join(path, name)))
      : [readFileSync(path, "utf8")];
  } catch {
    // kubectl skips what it cannot read too.
    return [];
  }
}

let roots: string[] | undefined;

export function systemRoots(): string[] {
  const { SSL_CERT_FILE: file, SSL_CERT_DIR: folders, NODE_EXTRA_CA_CERTS: extra } = process.env;
  const paths = [...(file ? [file] : BUNDLES), ...(folders?.split(":") ?? []), extra].filter(present);
  // From Node.js 22.15. Nothing else reads the stores of macOS and Windows.
  const { getCACertificates } = tls as { getCACertificates?: (store: "system") => string[] };
  return (roots ??= [...tls.rootCertificates, ...(getCACertificates?.("system") ?? []), ...paths.flatMap(filesAt)]);
}
