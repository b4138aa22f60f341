import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { COLOURS } from "./pages";

test.each(Object.entries(COLOURS))("the sign-in page's colour %s is the dashboard's", (name, values) => {
  const declared = readFileSync("app/globals.css", "utf8").matchAll(new RegExp(`--color-${name}: (#\\w+);`, "g"));
  expect([...declared].map(([, value]) => value)).toEqual(values);
});
