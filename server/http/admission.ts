// Authentication over HTTP: the sign-in and sign-out routes, and the reply to a rejected request.
import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from "node:http";
import { METRICS_ROUTE, pathOf } from "./guard";
import { redirect, reply } from "./reply";
import { isDenial, type Denial, type Authenticator, type Pass } from "../auth/authenticator";
import { notSignedInPage, pageRenderer, SIGN_OUT_PAGE, signInPage, type Page } from "../auth/pages";
import { destinationOf, saysSessionEnded, SIGN_IN_ROUTE, SIGN_OUT_ROUTE, signInUrl } from "../auth/routes";

const LONGEST_FORM = 4096;
const RECHECK_MS = 1000;

function headersOf({ waitSeconds }: Denial): OutgoingHttpHeaders {
  return waitSeconds ? { "Retry-After": waitSeconds } : { "WWW-Authenticate": 'Bearer realm="mirrorpath"' };
}

function wantsPage({ method, url, headers }: IncomingMessage): boolean {
  const path = pathOf(url);
  const isForPrograms = /^\/(api|_next)\//.test(path) || path === METRICS_ROUTE;
  return method !== "POST" && !isForPrograms && headers.accept?.includes("text/html") === true;
}

/** Undefined if it is too long to be ours. */
function formOf(request: IncomingMessage): Promise<URLSearchParams | undefined> {
  return new Promise((resolve) => {
    let body = "";
    request.setEncoding("utf8").on("data", (chunk: string) => {
      if (body.length <= LONGEST_FORM) body += chunk;
      if (body.length > LONGEST_FORM) resolve(undefined);
    });
    request.once("end", () => resolve(new URLSearchParams(body))).once("error", () => resolve(undefined));
  });
}

/** A stream would otherwise outlive the session that opened it. */
function closeWhenOver(pass: Pass, response: ServerResponse): void {
  const timer = setInterval(() => pass.holds() || response.destroy(), RECHECK_MS).unref();
  response.once("close", () => clearInterval(timer));
}

/** Gives the pass of a request that may go on. Any other request has been answered. */
export type Admit = (request: IncomingMessage, response: ServerResponse, nonce: string) => Promise<Pass | undefined>;

export function admissionHandler(authenticator: Authenticator, packageRoot: string): Admit {
  const render = pageRenderer(packageRoot);

  return async (request, response, nonce) => {
    const { method, url = "/" } = request;
    const path = pathOf(url);
    const show = (page: Page, denial?: Denial): void =>
      reply(response, denial?.status ?? 200, render(page, nonce), {
        "Content-Type": "text/html; charset=utf-8",
        ...(denial && headersOf(denial)),
      });

    async function signIn(): Promise<void> {
      const form = await formOf(request);
      const outcome = form && authenticator.signIn(request, form.get("token")?.trim() ?? "");
      if (!outcome) reply(response, 413, "That is too long to be a token.\n", { Connection: "close" });
      else if (isDenial(outcome)) show(signInPage({ problem: outcome.text, hasEnded: saysSessionEnded(url) }), outcome);
      else redirect(response, destinationOf(url), { "Set-Cookie": outcome.setCookie });
    }

    function turnAway(denial: Denial): void {
      if (authenticator.hasSignIn && path === SIGN_IN_ROUTE) show(signInPage({ hasEnded: saysSessionEnded(url) }));
      else if (!wantsPage(request)) reply(response, denial.status, `${denial.text}\n`, headersOf(denial));
      else if (authenticator.hasSignIn) redirect(response, signInUrl(url, authenticator.hasSessionCookie(request)));
      else show(notSignedInPage(denial.text), denial);
    }

    if (authenticator.hasSignIn && method === "POST" && [SIGN_IN_ROUTE, SIGN_OUT_ROUTE].includes(path)) {
      if (path === SIGN_IN_ROUTE) await signIn();
      else redirect(response, SIGN_IN_ROUTE, { "Set-Cookie": authenticator.signOut(request).setCookie });
      return undefined;
    }
    const outcome = authenticator.admit(request);
    if (isDenial(outcome)) turnAway(outcome);
    else if (path === SIGN_OUT_ROUTE && outcome.by === "session") show(SIGN_OUT_PAGE);
    else if ([SIGN_IN_ROUTE, SIGN_OUT_ROUTE].includes(path)) redirect(response, destinationOf(url));
    else {
      closeWhenOver(outcome, response);
      return outcome;
    }
    return undefined;
  };
}
