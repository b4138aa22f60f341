import { chromium, type Browser, type Page } from "playwright-core";

export async function withBrowser<Result>(use: (browser: Browser) => Promise<Result>): Promise<Result> {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
  try {
    return await use(browser);
  } finally {
    await browser.close();
  }
}

/** A page with a cache of its own, which is empty. */
export function newPage(browser: Browser): Promise<Page> {
  return browser.newPage({ viewport: { width: 1440, height: 900 } });
}

/** When the page first has something that matches, by its own reading of the machine's clock. */
export function shownAt(page: Page, selector: string): Promise<number> {
  return page.evaluate(
    (wanted) =>
      new Promise<number>((resolve, reject) => {
        const check = (): void => {
          if (!document.querySelector(wanted)) return;
          observer.disconnect();
          requestAnimationFrame(() => resolve(Date.now()));
        };
        const observer = new MutationObserver(check);
        observer.observe(document, { subtree: true, childList: true, attributes: true });
        setTimeout(() => reject(new Error(`The page did not show ${wanted} in a minute.`)), 60_000);
        check();
      }),
    selector,
  );
}
