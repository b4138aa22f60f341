import { expect, test } from "vitest";
import { SAMPLE_ROOT } from "@/e2e/scenarios/roots";
import { ALL_KINDS } from "../model/kinds";
import { ingest, trimAndMask } from "./ingest";

const SECRET = "s3cr3t-VALUE";

function podWith(container) {
  return {
    kind: "Pod",
    metadata: { name: "p" },
    spec: { containers: [{ name: "c", image: "ghcr.io/inlets/inlets-pro:1", ...container }] },
  };
}

test.each([
  ["a token after its flag", podWith({ args: ["client", "--token", SECRET] })],
  ["a token that looks like a flag", podWith({ args: ["client", "--token", `--upstream=${SECRET}`] })],
  ["a token after a flag we do not know", podWith({ args: ["client", "--novel", "-t", SECRET] })],
  ["a short flag", podWith({ args: ["client", `-t${SECRET}`, `-t=${SECRET}`] })],
  ["a flag we do not know", podWith({ command: ["inlets-pro", `--novel=${SECRET}`] })],
  ["several flags in one word", podWith({ args: ["client", `--url=wss://a --token ${SECRET}`] })],
  ["a shell wrapper", podWith({ command: ["sh", "-c", `inlets client --token ${SECRET}`] })],
  ["a URL's password and query", podWith({ args: ["client", `--url=wss://u:${SECRET}@a/?t=${SECRET}`] })],
  ["a password with a slash or an at sign", podWith({ args: ["client", `--url=wss://u:a/${SECRET}@b@a`] })],
  ["an upstream's password", podWith({ args: ["client", `--upstream=u:${SECRET}@a:80`] })],
  [
    "a variable",
    podWith({
      args: ["client", "--token=$(T)"],
      env: [
        { name: "T", value: SECRET },
        { name: "TOKEN", value: SECRET },
      ],
    }),
  ],
  [
    "a variable in a URL's password",
    podWith({ args: ["client", "--url=wss://u:$(P)@a"], env: [{ name: "P", value: SECRET }] }),
  ],
  [
    "any other container",
    podWith({ image: "app", command: [SECRET], args: [SECRET], env: [{ name: "PORT", value: SECRET }] }),
  ],
  [
    "the proxy's other variables",
    podWith({ name: "linkerd-proxy", image: "proxy", env: [{ name: "LINKERD2_PROXY_X", value: SECRET }] }),
  ],
  [
    "an annotation",
    {
      kind: "Deployment",
      metadata: { name: "d", annotations: { "kubectl.kubernetes.io/last-applied-configuration": SECRET } },
    },
  ],
  [
    "install values",
    {
      kind: "ConfigMap",
      metadata: { name: "linkerd-config" },
      data: { values: `identity: {keyPEM: ${SECRET}}`, other: SECRET },
    },
  ],
  [
    "a key among the roots",
    {
      kind: "ConfigMap",
      metadata: { name: "linkerd-identity-trust-roots" },
      data: { "ca-bundle.crt": SAMPLE_ROOT + SECRET },
    },
  ],
  ["another ConfigMap", { kind: "ConfigMap", metadata: { name: "app" }, data: { values: `clusterDomain: ${SECRET}` } }],
])("%s does not enter a snapshot", (_, raw) => {
  const once = ingest(raw);
  expect(JSON.stringify(once ?? null)).not.toContain(SECRET);
  expect(ingest(once)).toEqual(once);
});

test("of a Link's credentials only the server and the kind of sign-in are kept, and of other Secrets nothing", () => {
  const kubeconfig = btoa(
    `clusters: [{cluster: {server: "https://u:${SECRET}@east:6443/?a=${SECRET}"}}]\nusers: [{user: {token: ${SECRET}}}]`,
  );
  const secret = {
    kind: "Secret",
    metadata: { name: "s" },
    type: "mirror.linkerd.io/remote-kubeconfig",
    data: { kubeconfig },
  };
  expect(ingest(secret)).toEqual({
    kind: "Secret",
    metadata: { name: "s", namespace: "" },
    hasKubeconfig: true,
    signIn: "a token",
    type: secret.type,
    server: "https://east:6443",
  });
  expect(ingest({ ...secret, type: "Opaque", data: { password: btoa(SECRET) } })).toBeUndefined();
});

test("of the issuer only its certificate is kept", () => {
  const data = { "crt.pem": btoa(`${SAMPLE_ROOT}${SECRET}`), "key.pem": btoa(SECRET) };
  const metadata = { name: "linkerd-identity-issuer", namespace: "linkerd" };
  const kept = { kind: "Secret", metadata, hasKubeconfig: false, certificate: SAMPLE_ROOT };
  expect(ingest({ kind: "Secret", metadata, data })).toEqual(kept);
  expect(ingest(kept)).toEqual(kept);
});

test("of an application's settings only the names of Services are kept", () => {
  const env = Object.entries({
    API_URL: "http://podinfo:9898/?key=hunter2",
    PEER_HOSTS: "db-0.db:5432, db-1.db.shop.svc.cluster.local",
    DATABASE_URL: "postgres://app:hunter2,x@db/app",
    HOOK_URL: "https://hunter2.hooks.example.com",
    KEY_SERVICE: "hunter2",
    GREETING: "hunter2",
  }).map(([name, value]) => ({ name, value }));
  const pod = ingest(podWith({ image: "app", env, args: ["--backend-url", "http://web.shop", "--token=hunter2"] }));
  expect(pod.spec.containers[0].dials.map(({ setting, host }) => `${setting} ${host}`)).toEqual([
    "API_URL podinfo",
    "PEER_HOSTS db-0.db",
    "PEER_HOSTS db-1.db.shop.svc.cluster.local",
    "--backend-url web.shop",
  ]);
  expect(JSON.stringify(pod)).not.toContain("hunter2");
  expect(ingest(pod)).toEqual(pod);
});

test("masked arguments keep their places", () => {
  const { spec } = ingest(podWith({ args: ["client", "--token", SECRET, "--insecure", "--upstream", "a:80, b:80"] }));
  expect(spec.containers[0].args).toEqual(["client", "--token", "<masked>", "--insecure", "--upstream", "a:80, b:80"]);
});

test("a Service of another API group is not ours", () => {
  expect(ingest({ apiVersion: "serving.knative.dev/v1", kind: "Service", metadata: { name: "s" } })).toBeUndefined();
});

test.each(ALL_KINDS)("a %s keeps no container's secret, wherever its pod's spec stands", (kind) => {
  const spec = { containers: [{ name: "app", args: ["--token=s3cret"], env: [{ name: "TOKEN", value: "s3cret" }] }] };
  const template = { spec: { ...spec, template: { spec } } };
  const kept = trimAndMask(kind, { metadata: { name: "web" }, spec: { ...template.spec, jobTemplate: template } });
  expect(kept.metadata.name).toBe("web");
  expect(JSON.stringify(kept)).not.toContain("s3cret");
});
