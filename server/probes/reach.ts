import { connect } from "node:net";
import { connect as connectTls, createSecureContext } from "node:tls";
import type { Observation } from "@/lib/model/probe";
import { isIp } from "@/lib/net/ip";
import type { HostPort } from "@/lib/net/ports";
import { observationOf, withDeadline } from "./outcome";

/** Making one for each connection would cost as much as the handshake. */
const secureContext = createSecureContext({ ca: [] });

export function reachTcp({ host, port }: HostPort, timeoutMs: number): Promise<Observation> {
  return withDeadline(timeoutMs, (finish) =>
    connect(port, host, () => finish({ outcome: "passed", detail: "connected" })).on("error", (error) =>
      finish(observationOf(error)),
    ),
  );
}

/** Any answer in TLS will do, an alert too: the question is only whether the server can be reached. Nothing is sent. */
export function reachTls({ host, port }: HostPort, name: string, timeoutMs: number): Promise<Observation> {
  const answers: Observation = { outcome: "passed", detail: "the server answers in TLS" };
  return withDeadline(timeoutMs, (finish) =>
    connectTls(
      { host, port, servername: isIp(name) ? undefined : name, secureContext, rejectUnauthorized: false },
      () => finish(answers),
    ).on("error", (error) => {
      const observation = observationOf(error);
      finish(observation.outcome === "tls-rejected" ? answers : observation);
    }),
  );
}
