import { splitList } from "./ip";

export function parsePort(text: string | undefined): number | undefined {
  const port = /^\d{1,5}$/.test(text ?? "") ? Number(text) : 0;
  return port >= 1 && port <= 65_535 ? port : undefined;
}

/** Whether a list such as `25,4100-4200` holds the port. */
export function listHasPort(list: string | undefined, port: number): boolean {
  return splitList(list).some((item) => {
    const [first, last = first] = item.split("-").map((bound) => parsePort(bound.trim()));
    return first !== undefined && last !== undefined && first <= port && port <= last;
  });
}

export interface HostPort {
  host: string;
  port: number;
}

export function hostPort(host: string, port: number | undefined): string {
  if (port === undefined) return host;
  return host.includes(":") ? `[${host}]:${port}` : `${host}:${port}`;
}
