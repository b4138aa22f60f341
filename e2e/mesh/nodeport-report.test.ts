import { test } from "vitest";
import { meshedCalls, nodePortReportLab } from "./nodeport-report";

const lab = nodePortReportLab("current");

test("a current proxy finds a mirror outside clusterNetworks", () =>
  lab.record("nodeport-report-current", {
    fault: "The NodePort report's setup, with a current proxy",
    codes: ["networks-omit-services"],
    ...meshedCalls(true),
    load: [{}, { mirror: "test/opaque-east" }],
    // The old release's scenario pastes the first fix.
    fix: { code: "networks-omit-services", index: 1, ...meshedCalls(true) },
  }));
