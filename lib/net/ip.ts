import ipaddr from "ipaddr.js";
import { memoizeByText } from "../memo";

type Ip = ipaddr.IPv4 | ipaddr.IPv6;

const OCTET = String.raw`(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)`;
const IPV4 = new RegExp(String.raw`^(?:${OCTET}\.){3}${OCTET}$`);

/** The library tries every old notation on each address, which is too slow for a fleet's worth of plain ones. */
function parseIp(text: string): Ip | undefined {
  if (isIpv4(text)) return new ipaddr.IPv4(text.split(".").map(Number));
  return ipaddr.IPv6.isValid(text) ? ipaddr.process(text) : undefined;
}

const parseNetwork = memoizeByText(1000, (network) =>
  ipaddr.isValidCIDR(network) ? ipaddr.parseCIDR(network) : undefined,
);

export function isIpv4(text: string): boolean {
  return IPV4.test(text);
}

export function isIp(text: string): boolean {
  return isIpv4(text) || parseIp(text) !== undefined;
}

/** One spelling per host, so that `FD00:0::1` equals `fd00::1` and `Example.com.` equals `example.com`. */
export function canonicalHost(host: string): string {
  if (isIpv4(host)) return host;
  const bare = host.replace(/^\[(.*)\]$/, "$1");
  return bare.includes(":") ? (parseIp(bare)?.toString() ?? bare) : bare.toLowerCase().replace(/\.$/, "");
}

export function isHostName(text: string): boolean {
  return text.length <= 254 && /^([a-z0-9_]([a-z0-9_-]*[a-z0-9])?\.)*[a-z]([a-z0-9-]*[a-z0-9])?\.?$/i.test(text);
}

export function inNetworks(address: string, networks: readonly string[]): boolean {
  const ip = parseIp(address);
  return networks.some((network) => {
    const range = parseNetwork(network);
    return ip && range?.[0].kind() === ip.kind() && ip.match(range[0], range[1]);
  });
}

/** Two ranges overlap only when one holds the other. */
export function overlap(one: string, other: string): boolean {
  const base = (network: string): string => network.split("/")[0] ?? "";
  return inNetworks(base(one), [other]) || inNetworks(base(other), [one]);
}

export function isPrivate(address: string): boolean {
  return ["private", "carrierGradeNat", "uniqueLocal"].includes(parseIp(address)?.range() ?? "");
}

export function splitList(text: string | undefined): string[] {
  return (text ?? "")
    .split(",")
    .map((item) => item.trim())
    .filter((item) => item !== "");
}

/** As `splitList`, giving the very same list for the same text. */
export const networksIn = memoizeByText(100, splitList);

/** The block of the size that Service ranges usually have around an address: /16, or /108 for IPv6. */
export function usualServiceRange(address: string): string | undefined {
  const kind = parseIp(address)?.kind();
  if (kind === "ipv4") return `${ipaddr.IPv4.networkAddressFromCIDR(`${address}/16`).toString()}/16`;
  return kind && `${ipaddr.IPv6.networkAddressFromCIDR(`${address}/108`).toString()}/108`;
}

export function isLoopback(host: string): boolean {
  return canonicalHost(host) === "localhost" || parseIp(canonicalHost(host))?.range() === "loopback";
}

/** Metadata services that sit outside the link-local ranges: AWS and Google on IPv6, Alibaba, Azure, Oracle. */
const METADATA_NETWORKS = [
  "fd00:ec2::/32",
  "fd20:ce::254/128",
  "100.100.100.200/32",
  "168.63.129.16/32",
  "192.0.0.192/32",
];

/** Addresses that are never dialled, whatever a Link says. */
export function isOffLimits(address: string): boolean {
  const range = parseIp(address)?.range();
  if (range === undefined) return true;
  return (
    ["linkLocal", "unspecified", "multicast", "broadcast"].includes(range) ||
    inNetworks(address, [...METADATA_NETWORKS, "64:ff9b::a9fe:0/112"])
  );
}
