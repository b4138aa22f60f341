import { expect, test } from "vitest";
import { editLink, fixOf, reportOf, verdict, verdictOf } from "@/e2e/scenarios/edits";
import { nodePortPair } from "@/e2e/scenarios/pairs";

const EDGE = "link-address-unresolved traffic:mirror>endpoints";

/** The controller has had this address from the start, so there are no old Endpoints to fall back on. */
function neverLinked(gatewayAddress) {
  const pair = nodePortPair();
  pair.source.remove("Endpoints");
  return editLink(pair, { gatewayAddress });
}

test("an entry after a space is skipped, while the first still works", () => {
  const report = reportOf(editLink(nodePortPair(), { gatewayAddress: "192.168.111.6, 192.168.111.10" }));
  expect(verdictOf(report)).toEqual(["untested", `warning ${EDGE}`]);
  expect(fixOf(report, "link-address-unresolved")).toContain('"192.168.111.6,192.168.111.10"');
});

test.each(["192.168.111.6:31500", "http://east.example.com", "gone.test.svc.cluster.local"])(
  "%s resolves to nothing",
  (gatewayAddress) => {
    expect(verdict(neverLinked(gatewayAddress))).toEqual(["failing", `error ${EDGE}`]);
  },
);

test("a private name that only DNS knows is no fault", () => {
  expect(
    verdict(editLink(nodePortPair(), { gatewayAddress: "east.corp" }, { "east.corp": ["192.168.111.6"] })),
  ).toEqual(["untested"]);
});

test("a name that DNS does not know is an error with no Endpoints, and a warning while old ones work", () => {
  const never = neverLinked("east.corp");
  expect(verdict(never, { 31500: "no-dns", 31501: "no-dns" })).toEqual(["failing", `error ${EDGE}`]);
  const once = editLink(nodePortPair(), { gatewayAddress: "east.corp" }, { "east.corp": ["192.168.111.6"] });
  expect(verdict(once, { dns: "no-dns" })).toEqual(["working", `warning ${EDGE}`]);
});
