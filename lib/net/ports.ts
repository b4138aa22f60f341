import { memoizeByText } from "../memo";
import { splitList } from "./ip";

export function parsePort(text: string | undefined): number | undefined {
  const port = /^\d{1,5}$/.test(text ?? "") ? Number(text) : 0;
  return port >= 1 && port <= 65_535 ? port : undefined;
}

const rangesIn = memoizeByText(1000, (list): [first: number, last: number][] =>
  splitList(list).flatMap((item) => {
    const [first, last = first] = item.split("-").map((bound) => parsePort(bound.trim()));
    return first === undefined || last === undefined ? [] : [[first, last]];
  }),
);

/** Whether a list such as `25,4100-4200` holds the port. */
export function listHasPort(list: string | undefined, port: number): boolean {
  return rangesIn(list ?? "").some(([first, last]) => first <= port && port <= last);
}

/** Such a list with some ports cut out of it. */
export function withoutPorts(list: string, ports: number[]): string {
  return rangesIn(list)
    .flatMap(([first, last]) => {
      const cuts = ports.filter((port) => first <= port && port <= last).toSorted((a, b) => a - b);
      return [first - 1, ...cuts].map((cut, index) => ({ from: cut + 1, to: (cuts[index] ?? last + 1) - 1 }));
    })
    .filter(({ from, to }) => from <= to)
    .map(({ from, to }) => (from === to ? from : `${from}-${to}`))
    .join(",");
}

export interface HostPort {
  host: string;
  port: number;
}

export function hostPort(host: string, port: number | undefined): string {
  if (port === undefined) return host;
  return host.includes(":") ? `[${host}]:${port}` : `${host}:${port}`;
}
