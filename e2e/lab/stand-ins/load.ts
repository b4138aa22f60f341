// A caller that keeps calling until its input ends, and prints a line for each call: which target, when it ended, and how.
import { get } from "node:http";
import { connect } from "node:http2";

const PAUSE_MS = 100;
/** A proxy gives up after 3 s, and its answer says more than a time-out. */
const TIMEOUT_MS = 6000;

function httpCall(url: URL): Promise<string> {
  return new Promise((done) => {
    get(url, { agent: false, signal: AbortSignal.timeout(TIMEOUT_MS) }, (response) =>
      response.resume().on("close", () => done(String(response.statusCode))),
    ).on("error", ({ code }: NodeJS.ErrnoException) => done(code));
  });
}

function grpcCall({ host, pathname }: URL): Promise<string> {
  return new Promise((done) => {
    let status = "closed";
    const note = (headers): void => void (status = headers["grpc-status"] ?? status);
    const session = connect(`http://${host}`).on("error", ({ code }) => done(code));
    const headers = { ":method": "POST", ":path": pathname, "content-type": "application/grpc", te: "trailers" };
    session
      .request(headers, { signal: AbortSignal.timeout(TIMEOUT_MS) })
      .on("response", note)
      .on("trailers", note)
      .on("error", ({ code }) => done(code))
      .on("close", () => {
        session.close();
        done(status === "0" ? "200" : `grpc ${status}`);
      })
      .resume()
      .end(Buffer.alloc(5));
  });
}

/** A target is one URL, or several with commas between them, which are called in turn. */
process.argv.slice(2).forEach((target, index) => {
  const urls = target.split(",").map((url) => new URL(url));
  let count = 0;
  setInterval(async () => {
    const url = urls[count++ % urls.length];
    const result = await (url.protocol === "grpc:" ? grpcCall(url) : httpCall(url));
    console.log(JSON.stringify({ index, endedAt: Date.now(), result }));
  }, PAUSE_MS);
});
process.stdin.resume().on("end", () => process.exit());
