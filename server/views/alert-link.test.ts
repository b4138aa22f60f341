import { expect, test } from "vitest";
import { seconds, STATES, timeAt, Watcher } from "@/e2e/scenarios/watcher";
import { diagnose } from "@/lib/verdict/diagnose";
import { landingOf } from "./alert-link";

const { noPods, wrongPortAndNoPods } = STATES;

test("beside a standing fault, a Link's alert leads to the outage for as long as that keeps it firing", async () => {
  const watcher = await new Watcher().sees(noPods, ...seconds(0, 950));
  await watcher.sees(wrongPortAndNoPods, ...seconds(1000, 1250));
  await watcher.sees(noPods, ...seconds(1300, 2100));
  const [outage, standing] = (await watcher.list()).map(({ id }) => id);
  const engine = { archive: watcher.archive, report: () => diagnose(noPods) };
  const landings = [900, 1200, 1750, 2100].map(async (second) => {
    const at = String(Date.parse(timeAt(second)) / 1000);
    return (await landingOf(engine, { cluster: "west", link: "linkerd-multicluster/east", at })).incidentId;
  });
  expect(await Promise.all(landings)).toEqual([standing, outage, outage, standing]);
});
