// The lab's machines: each a set of namespaces, plugged into one bridge that leads nowhere else.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";

export const LAB_FOLDER = process.env.LAB_FOLDER ?? "";
/** In memory, and seen only inside the lab, so it is gone with the lab. */
export const WORK_FOLDER = join(LAB_FOLDER, "work");
const BRIDGE = "wan";
/** The address of the process that runs the lab: a laptop on the network between the clusters. */
const LAPTOP = "192.168.111.1";

export async function sh(program: string, ...args: string[]): Promise<string> {
  return (await promisify(execFile)(program, args, { maxBuffer: 2 ** 26 })).stdout;
}

export async function openNetwork(): Promise<void> {
  const hasRoutes = readFileSync("/proc/net/route", "utf8").trim().includes("\n");
  if (!LAB_FOLDER || hasRoutes)
    throw new Error("The lab must run with no uplink. Use npm run lab or npm run test:lab.");
  mkdirSync(WORK_FOLDER);
  await sh("mount", "-t", "tmpfs", "tmpfs", WORK_FOLDER);
  await sh("ip", "link", "set", "lo", "up");
  await sh("ip", "link", "add", BRIDGE, "address", "02:00:00:00:00:01", "up", "type", "bridge");
  await addAddress(LAPTOP);
}

/** Gives this process another address on the network between the clusters. */
export async function addAddress(address: string): Promise<void> {
  await sh("ip", "address", "add", `${address}/24`, "dev", BRIDGE);
}

export class Machine {
  readonly folder: string;
  private holder: number;

  constructor(
    readonly name: string,
    readonly address: string,
  ) {
    this.folder = join(WORK_FOLDER, name);
  }

  async boot(): Promise<void> {
    mkdirSync(this.folder);
    const holder = spawn("unshare", ["--net", "--mount", "--uts", "sh", "-c", "echo; exec sleep infinity"], {
      stdio: ["ignore", "pipe", "ignore"],
    });
    await once(holder.stdout, "data");
    holder.stdout.destroy();
    holder.unref();
    this.holder = holder.pid;
    await sh(
      "ip",
      "link",
      "add",
      this.name,
      "master",
      BRIDGE,
      "up",
      "type",
      "veth",
      "peer",
      "name",
      "eth0",
      "netns",
      String(this.holder),
    );
    await this.script(`
      echo ${this.name} >/proc/sys/kernel/hostname
      ip link set lo up
      ip link set eth0 up
      ip address add ${this.address}/24 dev eth0
      ip route add default via ${LAPTOP}
      for folder in /run /var/lib /var/log; do mount -t tmpfs tmpfs $folder; done
      mount --make-rshared /
    `);
  }

  file(name: string, content: string | object): string {
    writeFileSync(join(this.folder, name), typeof content === "string" ? content : JSON.stringify(content));
    return join(this.folder, name);
  }

  run(...command: string[]): Promise<string> {
    return sh("nsenter", ...this.enter, ...command);
  }

  script(commands: string): Promise<string> {
    return this.run("sh", "-ec", commands);
  }

  /** Starts a program that runs until the lab ends. Its output goes to PROGRAM.log in the machine's folder. */
  daemon(program: string, ...args: string[]): void {
    const log = openSync(join(this.folder, `${program}.log`), "a");
    spawn("nsenter", [...this.enter, program, ...args], { stdio: ["ignore", log, log] }).unref();
  }

  /** Pulls the machine's cable, and gives the function that plugs it in again. */
  async unplug(): Promise<() => Promise<unknown>> {
    await sh("ip", "link", "set", this.name, "nomaster");
    return () => sh("ip", "link", "set", this.name, "master", BRIDGE);
  }

  /** Drops incoming packets to a TCP port before kube-proxy sees them, and gives the function that lifts that. */
  async firewall(port: number, from: Machine, { everyNth = 1 } = {}): Promise<() => Promise<unknown>> {
    const share = `-m statistic --mode nth --every ${everyNth} --packet 0`;
    const rule = `PREROUTING -t raw -i eth0 -s ${from.address} -p tcp --dport ${port} ${share} -j DROP`.split(" ");
    await this.run("iptables", "-w", "-I", ...rule);
    return () => this.run("iptables", "-w", "-D", ...rule);
  }

  /** Resets a share of the new connections that another machine makes to a port here. */
  async resetSome(port: number, from: Machine, share: number): Promise<() => Promise<unknown>> {
    const picked = `-p tcp --syn -m conntrack --ctorigdstport ${port} -m statistic --mode random --probability ${share}`;
    return this.forwardRule(`-s ${from.address} ${picked} -j REJECT --reject-with tcp-reset`);
  }

  /** Adds an iptables rule for what passes through here, and gives the function that lifts it. */
  async forwardRule(text: string): Promise<() => Promise<unknown>> {
    const rule = `FORWARD ${text}`.split(" ");
    await this.run("iptables", "-w", "-I", ...rule);
    return () => this.run("iptables", "-w", "-D", ...rule);
  }

  private get enter(): string[] {
    return [`--target=${this.holder}`, "--net", "--mount", "--uts"];
  }
}
