import { expect, test } from "vitest";
import { inNetworks, isOffLimits, usualServiceRange } from "./ip";

test.each([
  "169.254.169.254",
  "::ffff:169.254.169.254",
  "fe80::1",
  "fd00:ec2::254",
  "100.100.100.200",
  "0.0.0.0",
  "::",
  "224.0.0.1",
  "2852039166",
])("%s is never dialled", (address) => {
  expect(isOffLimits(address)).toBe(true);
});

test.each(["10.0.0.1", "100.64.0.1", "203.0.113.10", "fd00::1"])("%s may be dialled", (address) => {
  expect(isOffLimits(address)).toBe(false);
});

test("a list of networks may mix families and hold nonsense", () => {
  const networks = ["nonsense", "fd00::/8", "10.0.0.0/8"];
  expect(["10.1.2.3", "fd12::1", "11.0.0.1"].map((ip) => inNetworks(ip, networks))).toEqual([true, true, false]);
});

test("a Service range is guessed for either family", () => {
  expect(["11.2.57.121", "2001:db8::f:1"].map(usualServiceRange)).toEqual(["11.2.0.0/16", "2001:db8::/108"]);
});
