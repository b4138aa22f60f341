// How soon the pages can be used.
import type { Browser, Page } from "playwright-core";
import { newPage, shownAt, withBrowser } from "../browser";
import { pageOf } from "../churn";
import type { Server } from "../processes";
import { atMost, seconds, type Row } from "../rows";
import { median, repeated } from "../samples";
import type { Stage } from "../stage";

const ROUNDS = 7;
/** A new profile keeps both cores of a small machine busy for a while. A person's browser is up already. */
const BROWSER_START_MS = 3000;
const MIRROR_LINK = "[role=row] a[href^='/mirrors/']";
const PATH = "[data-edge]";

async function loadMs(page: Page, url: string, selector: string): Promise<number> {
  await page.waitForTimeout(BROWSER_START_MS);
  await page.goto(url, { waitUntil: "commit" });
  return (await shownAt(page, selector)) - (await page.evaluate(() => performance.timeOrigin));
}

async function visit(browser: Browser, { url }: Server, stage: Stage, round: number): Promise<number[]> {
  const [page, other] = [await newPage(browser), await newPage(browser)];
  const overview = await loadMs(page, url, MIRROR_LINK);
  await page.waitForTimeout(1000);
  const shown = shownAt(page, PATH);
  const clickedAt = await page
    .locator(MIRROR_LINK)
    .nth(round)
    .evaluate((link: HTMLElement) => {
      const now = Date.now();
      link.click();
      return now;
    });
  const clicked = (await shown) - clickedAt;
  await page.close();
  const pasted = await loadMs(other, url + pageOf(stage, round), PATH);
  await other.close();
  return [overview, clicked, pasted];
}

export async function measurePages(server: Server, stage: Stage): Promise<Row[]> {
  const rounds = await withBrowser((browser) => repeated(ROUNDS, (round) => visit(browser, server, stage, round)));
  const row = (index: number, measure: string, limitMs?: number): Row => {
    const ms = median(rounds.map((round) => round[index] ?? NaN));
    return { measure, figure: seconds(ms), goal: limitMs === undefined ? undefined : atMost(ms, limitMs, seconds) };
  };
  return [
    row(0, "The overview lists its mirrors, from an empty cache", 1000),
    row(1, "A mirror's path is drawn, from a click on the overview", 300),
    row(2, "The same from a pasted link and an empty cache"),
  ];
}
