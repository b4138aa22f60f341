import { expect, test } from "vitest";
import { endsOfNames, shortNames } from "./fleet-names";

const eks = (region: string, account: number, name: string) => `arn:aws:eks:${region}:${account}:cluster/${name}`;

test.each([
  [
    [eks("eu-west-1", 1, "prod"), "gke_shop_europe-west4_stage", "kind-west"],
    ["prod", "stage", "kind-west"],
  ],
  [
    [eks("eu-west-1", 1, "prod"), eks("us-east-1", 1, "prod"), "prod"],
    ["prod (eu-west-1)", "prod (us-east-1)", "prod"],
  ],
  [
    [eks("eu-west-1", 1, "prod"), eks("eu-west-1", 2, "prod")],
    [eks("eu-west-1", 1, "prod"), eks("eu-west-1", 2, "prod")],
  ],
])("%j are told apart as %j", (names, short) => expect(names.map(shortNames([...names, ...names]))).toEqual(short));

test("a long name keeps its end, unless another ends alike", () => {
  const names = ["hub", "prod-eu-central-1-payments-edge-7", "a-very-long-shared-name", "b-very-long-shared-name"];
  expect(names.map(endsOfNames(names, 20))).toEqual(["hub", "…1-payments-edge-7", names[2], names[3]]);
});
