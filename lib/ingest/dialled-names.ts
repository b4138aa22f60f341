// The names of Services that a container is set up to call. Nothing else of its variables or arguments is kept.
import { concatenated, uniqueBy } from "../collections";
import { memoizeByText } from "../memo";
import type { Container, DialledName } from "../model/pod-spec";

const MOST_NAMES = 32;
const LABEL = "[a-z](?:[a-z0-9-]{0,61}[a-z0-9])?";
/** `web`, `web.shop`, `web-0.web`, and these under `.svc`. */
const SERVICE_NAME = `${LABEL}(?:\\.${LABEL})?|${LABEL}(?:\\.${LABEL}){1,2}\\.svc(?:\\.${LABEL}){0,4}`;
/** A value with a user or password in it is skipped whole. */
const ADDRESS = new RegExp(`^(?:[a-z][a-z0-9+]*:///?)?(${SERVICE_NAME})\\.?(?::\\d{1,5})?(?:/[^@]*)?$`);
const HOLDS_ADDRESS = /^[\w.-]*(?:host|hostname|addr|address|url|uri|endpoint|upstream|backend|server|service)e?s?$/i;
/** These as often hold a tag or the name of a driver, as in `DD_SERVICE=web` and `CACHE_BACKEND=redis`. */
const MAY_HOLD_WORD = /(?:backend|server|service)e?s?$/i;
/** A scheme, a port or `.svc`. */
const PLAINLY_ADDRESS = /:|\.svc\b/;
const HOLDS_SECRET = /token|secret|licen[cs]e|pass|key|credential/i;

const holdsAddress = memoizeByText(10_000, (setting) => HOLDS_ADDRESS.test(setting) && !HOLDS_SECRET.test(setting));

export function isDialledName({ setting, host }: DialledName): boolean {
  return holdsAddress(setting) && ADDRESS.exec(host)?.[1] === host;
}

function namesIn(setting: string, value = ""): DialledName[] {
  if (value.includes("@")) return [];
  return value
    .split(",")
    .filter((item) => !MAY_HOLD_WORD.test(setting) || PLAINLY_ADDRESS.test(item))
    .map((item) => ({ setting, host: ADDRESS.exec(item.trim())?.[1] ?? "" }))
    .filter((name) => name.host !== "localhost" && isDialledName(name));
}

export function dialledNames(
  env: readonly { name: string; value?: string }[],
  words: readonly string[],
): DialledName[] {
  const settings = env.filter(({ name }) => holdsAddress(name));
  for (const [index, word] of words.entries()) {
    const flag = /^(--?[\w.-]+)(?:=(.*))?$/.exec(word);
    if (flag?.[1] && holdsAddress(flag[1])) settings.push({ name: flag[1], value: flag[2] ?? words[index + 1] });
  }
  const names = concatenated(settings.map(({ name, value }) => namesIn(name, value)));
  return uniqueBy(names, ({ host }) => host).slice(0, MOST_NAMES);
}

/** A name in the pod's hosts file is never looked up in DNS. */
export function withoutAliased(container: Container, aliases: string[]): Container {
  const dials = container.dials?.filter(({ host }) => !aliases.includes(host));
  return { ...container, dials: dials?.length ? dials : undefined };
}
