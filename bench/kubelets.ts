// A STAND-IN for a kubelet, which the API server asks for port-forwards and logs. Every log is empty.
import { createServer, type Server } from "node:https";
import { connect } from "node:net";
import { WebSocketServer } from "ws";
import { certify } from "@/e2e/support/certificates";

/** Where a port of a pod is really served. */
export type PortOf = (pod: { namespace: string; name: string }, port: number) => { host: string; port: number };

export async function standInKubelet(portOf: PortOf): Promise<Server> {
  const kubelet = createServer(await certify("CN=kubelet"), (_, response) => response.end());
  new WebSocketServer({ server: kubelet }).on("connection", (forward, { url = "" }) => {
    const { pathname, searchParams } = new URL(url, "https://kubelet");
    const [, , namespace = "", name = ""] = pathname.split("/");
    const send = (data: Buffer): void => forward.send(Buffer.concat([Buffer.of(0), data]));
    // A channel opens with the two bytes of its port.
    send(Buffer.alloc(2));
    const socket = connect({ ...portOf({ namespace, name }, Number(searchParams.get("port"))), noDelay: true });
    socket.on("data", send).on("error", () => undefined);
    socket.on("close", () => forward.close());
    forward.on("message", (frame: Buffer) => socket.write(frame.subarray(1))).on("error", () => undefined);
    forward.on("close", () => socket.destroy());
  });
  return kubelet;
}
