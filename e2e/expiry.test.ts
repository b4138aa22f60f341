// certificate-expired by the dates of roots and issuers. These need fresh keys and the clock, which lib/ may not have.
import { dump } from "js-yaml";
import { expect, test } from "vitest";
import { certify } from "./support/certificates";
import { ClusterView } from "@/lib/cluster/view";
import { diagnose } from "@/lib/verdict/diagnose";
import { trustBundleOf } from "@/lib/linkerd/roots";
import { probedSnapshot, snapshotOfPair, verdictOf } from "./scenarios/edits";
import { loadBalancerPair } from "./scenarios/pairs";

const DAY_MS = 86_400_000;
const inDays = (days) => new Date(Date.now() + days * DAY_MS);
const root = (days) => certify("CN=root.linkerd.cluster.local", { notAfter: inDays(days) });

/** Certificates are made now, so the snapshot is of now too. */
function today(pair, outcomes?, result?) {
  const takenAt = new Date().toISOString();
  return diagnose({
    ...(outcomes ? probedSnapshot(pair, outcomes, { at: takenAt, ...result }) : snapshotOfPair(pair)),
    takenAt,
  });
}

async function withRoots(...days) {
  const roots = (await Promise.all(days.map(root))).map(({ cert }) => cert).join("");
  return loadBalancerPair({ roots }, { roots });
}

async function withIssuer(days, scheme, side = "target", asSecret = false) {
  const { cert } = await certify("CN=identity.linkerd.cluster.local", {
    issuer: await root(999),
    isAuthority: true,
    notAfter: inDays(days),
  });
  const pair = loadBalancerPair();
  const { data } = pair[side].find("ConfigMap", "linkerd-config");
  data.values += dump({ identity: { issuer: { scheme, tls: { crtPEM: asSecret ? "" : cert } } } });
  const metadata = { name: "linkerd-identity-issuer", namespace: "linkerd" };
  if (asSecret)
    pair[side].add({ apiVersion: "v1", kind: "Secret", metadata, type: scheme, data: { "tls.crt": btoa(cert) } });
  return pair;
}

const EDGE = "certificate-expired traffic:loadbalancer>gateway";

test("a root that both clusters share is one finding: a warning for 60 days, and then an error", async () => {
  expect(verdictOf(today(await withRoots(61)))).toEqual(["untested"]);
  const soon = today(await withRoots(59), {});
  expect(verdictOf(soon)).toEqual(["working", `warning ${EDGE}`]);
  expect(soon.findings[0]).toMatchObject({
    title: "Certificate expires soon",
    summary: expect.stringContaining("expires in 59 days"),
  });
  expect(verdictOf(today(await withRoots(-1), { 4143: "expired" }))).toEqual(["failing", `error ${EDGE}`]);
});

test("an old root beside a good one raises nothing, unless a handshake shows that it is in use", async () => {
  const pair = await withRoots(10, 999);
  expect(verdictOf(today(pair))).toEqual(["untested"]);
  const [{ publicKey }] = trustBundleOf(new ClusterView(snapshotOfPair(pair).clusters[0])).roots;
  expect(verdictOf(today(pair, {}, { root: publicKey.slice(-64) }))).toEqual(["working", `warning ${EDGE}`]);
});

test("an issuer that Linkerd keeps is warned of as a root is", async () => {
  expect(verdictOf(today(await withIssuer(30, "linkerd.io/tls")))).toEqual(["untested", `warning ${EDGE}`]);
  expect(verdictOf(today(await withIssuer(-1, "linkerd.io/tls")))).toEqual(["failing", `error ${EDGE}`]);
});

test("our handshake does not clear the calling cluster's issuer, and a pod that has become ready since does", async () => {
  const pair = await withIssuer(-1, "linkerd.io/tls", "source");
  expect(verdictOf(today(pair, {}))).toEqual(["failing", `error ${EDGE}`]);
  pair.source.find("Pod", "frontend").metadata.creationTimestamp = new Date().toISOString();
  expect(verdictOf(today(pair, {}))).toEqual(["working"]);
});

test("an issuer that cert-manager renews is a warning only once its renewal is late", async () => {
  expect(verdictOf(today(await withIssuer(1, "kubernetes.io/tls", "target", true)))).toEqual(["untested"]);
  expect(verdictOf(today(await withIssuer(0.2, "kubernetes.io/tls", "target", true)))).toEqual([
    "untested",
    `warning ${EDGE}`,
  ]);
});

test("with no Secret read, the chain in a handshake tells the issuer's dates", async () => {
  const pair = await withIssuer(999, "kubernetes.io/tls");
  const seen = (from, until) =>
    verdictOf(
      today(pair, {}, { issuer: { notBefore: inDays(from).toISOString(), notAfter: inDays(until).toISOString() } }),
    );
  expect(seen(-85, 5)).toEqual(["working", `warning ${EDGE}`]);
  expect(seen(-1.9, 0.1), "a gateway can have a short-lived issuer's chain for a day after its renewal").toEqual([
    "working",
  ]);
});

test("the report gives the dates of what is in use, and by when a renewed issuer is due", async () => {
  const daysTo = (time) => time && Math.round(((Date.parse(time) - Date.now()) / DAY_MS) * 10) / 10;
  const datesIn = ({ certificates }) =>
    certificates.map(({ kind, expiresAt, renewalDueAt }) => [kind, daysTo(expiresAt), daysTo(renewalDueAt)]);
  expect(today(await withRoots(10, 400)).clusters.map(datesIn)).toEqual(Array(2).fill([["root", 400, null]]));
  // It was made two days ago, so a sixth of its life is half a day.
  expect(datesIn(today(await withIssuer(1, "kubernetes.io/tls", "target", true)).clusters[1])[0]).toEqual([
    "issuer",
    1,
    0.5,
  ]);
});
