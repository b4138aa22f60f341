// A real etcd and kube-apiserver on loopback, with no controllers and no kubelet.
import { spawn, type ChildProcess } from "node:child_process";
import { createPublicKey } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { vi } from "vitest";
import { certify, type Identity } from "./certificates";
import { KubeApi } from "./kube-api";
import { freePort } from "./sockets";

export const TOKENS = { admin: "admin-token-never-shown", viewer: "viewer-token-never-shown" };

async function kill(child: ChildProcess | undefined): Promise<void> {
  if (child?.pid !== undefined && child.exitCode === null && child.signalCode === null)
    await Promise.all([once(child, "exit"), child.kill("SIGKILL")]);
}

export class ApiServer {
  api: KubeApi;
  authority: Identity;
  private etcd: ChildProcess;
  private server: ChildProcess;
  private flags: string[];

  constructor(private readonly folder: string) {}

  async start(): Promise<void> {
    mkdirSync(this.folder, { recursive: true });
    this.authority = await certify("CN=test authority");
    const serving = await certify("CN=api", { issuer: this.authority, ips: ["127.0.0.1"] });
    const file = (name: string, content: string): string => {
      writeFileSync(join(this.folder, name), content);
      return join(this.folder, name);
    };
    const [client, peer] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
    const port = await freePort();
    this.etcd = this.run("etcd", [
      `--data-dir=${join(this.folder, "etcd")}`,
      `--listen-client-urls=${client}`,
      `--advertise-client-urls=${client}`,
      `--listen-peer-urls=${peer}`,
      "--unsafe-no-fsync",
    ]);
    this.flags = [
      `--etcd-servers=${client}`,
      "--bind-address=127.0.0.1",
      "--advertise-address=127.0.0.1",
      "--endpoint-reconciler-type=none",
      `--secure-port=${port}`,
      `--tls-cert-file=${file("api.crt", serving.cert)}`,
      `--tls-private-key-file=${file("api.key", serving.key)}`,
      `--client-ca-file=${file("ca.crt", this.authority.cert)}`,
      `--token-auth-file=${file("tokens.csv", `${TOKENS.admin},admin,1,system:masters\n${TOKENS.viewer},viewer,2\n`)}`,
      "--authorization-mode=RBAC",
      "--service-cluster-ip-range=10.43.0.0/16",
      `--service-account-key-file=${file("sa.pub", createPublicKey(serving.key).export({ type: "spki", format: "pem" }).toString())}`,
      `--service-account-signing-key-file=${join(this.folder, "api.key")}`,
      "--service-account-issuer=https://kubernetes.default.svc",
      "--disable-admission-plugins=ServiceAccount",
    ];
    this.api = new KubeApi(`https://127.0.0.1:${port}`, this.authority.cert, TOKENS.admin);
    await this.resume();
  }

  /** Kills the API server and keeps its data. */
  async crash(): Promise<void> {
    await kill(this.server);
  }

  async resume(): Promise<void> {
    this.server = this.run("kube-apiserver", this.flags);
    await vi
      .waitFor(() => this.api.call("GET", "/readyz"), { timeout: 90_000, interval: 200 })
      .catch((cause) => {
        throw new Error(
          `kube-apiserver did not start:\n${readFileSync(join(this.folder, "kube-apiserver.log"), "utf8").slice(-2000)}`,
          { cause },
        );
      });
  }

  async stop(): Promise<void> {
    await Promise.all([kill(this.server), kill(this.etcd)]);
  }

  /** This server as a kubeconfig's `cluster`. */
  get entry() {
    return { server: this.api.url, "certificate-authority-data": btoa(this.authority.cert) };
  }

  private run(program: string, args: string[]): ChildProcess {
    const log = openSync(join(this.folder, `${program}.log`), "a");
    return spawn(program, args, { stdio: ["ignore", log, log] });
  }
}
