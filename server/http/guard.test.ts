import { expect, test } from "vitest";
import { PROBE_NOW_HEADER, PROBE_NOW_ROUTE } from "@/lib/evidence/on-demand";
import { refusal } from "./guard";

const OWN = { host: "127.0.0.1:8080", [PROBE_NOW_HEADER]: "1" };

test.each([
  ["POST", `${PROBE_NOW_ROUTE}?link=a`, { ...OWN, "sec-fetch-site": "same-origin" }, undefined],
  ["POST", PROBE_NOW_ROUTE, OWN, undefined],
  ["POST", PROBE_NOW_ROUTE, { host: OWN.host }, 403],
  ["POST", PROBE_NOW_ROUTE, { ...OWN, "sec-fetch-site": "cross-site" }, 403],
  ["POST", PROBE_NOW_ROUTE, { ...OWN, "sec-fetch-site": "same-site" }, 403],
  ["POST", PROBE_NOW_ROUTE, { ...OWN, host: "other.example" }, 403],
  ["OPTIONS", PROBE_NOW_ROUTE, OWN, 405],
  ["POST", `${PROBE_NOW_ROUTE}/../overview`, OWN, 405],
  ["POST", "/healthz", OWN, 405],
  ["POST", "/sign-in?next=/", { host: OWN.host }, undefined],
  ["POST", "/sign-in", { host: OWN.host, origin: `http://${OWN.host}` }, undefined],
  ["POST", "/sign-in", { host: OWN.host, origin: "https://ops.example", "sec-fetch-site": "same-origin" }, undefined],
  ["POST", "/sign-in", { host: OWN.host, origin: "http://127.0.0.1:9090" }, 403],
  ["POST", "/sign-in", { host: OWN.host, origin: "null" }, 403],
  ["POST", "/sign-out", { host: OWN.host, "sec-fetch-site": "same-site" }, 403],
  ["POST", "/sign-in", { host: "other.example", origin: "http://other.example" }, 403],
  ["PUT", "/sign-in", OWN, 405],
  ["GET", "/mirrors/a/%E0/x", OWN, 400],
  ["GET", "/mirrors/100%25/a/x?q=%", OWN, undefined],
])("%s %s with %j is answered by %s", (method, url, headers, status) => {
  expect(refusal({ method, url, headers }, [])?.status).toBe(status);
});
