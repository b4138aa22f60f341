// How a call ended, as its caller's proxy saw it, and who can have ended it so.
import { sumOf } from "../../collections";
import { CUT_SHORT, FEWEST_CALLS, NO_RESPONSE, UNANSWERED, type Refusal, type Sent } from "../../model/traffic";

/** The caller's proxy had no endpoint to send it to. */
export const FAIL_FAST = "fail-fast";
/** The client or a route's time-out gave up first. */
export const GAVE_UP = "gave-up";
/** How an opaque connection ends. */
export const TCP = {
  passed: "tcp passed",
  /** With an error, and no byte back. */
  reset: "tcp reset",
  /** With an error, while some bytes came back. A client that hangs up abruptly ends it so too. */
  broken: "tcp broken",
  /** With no byte back, and no error that is counted. Some protocols send only one way. */
  silent: "tcp silent",
  /** Bytes came back, and the proxy counts no errors. */
  unknown: "tcp unknown",
};

/** No counter says who is at fault for these. */
export const NEVER_CLEAR = [GAVE_UP, CUT_SHORT, TCP.silent, TCP.unknown];

export interface Outcome {
  outcome: string;
  count: number;
  address?: string;
}

/** An answer that a proxy may have made, or the application. */
export interface ProxyAnswer {
  /** The policy decision that a proxy answers so. */
  refusal?: Refusal["reason"];
  /** The `error` labels of the inbound errors that a proxy answers so. */
  errors?: string[];
  /** A proxy answers so when it cannot connect, and counts that among the application's answers. */
  isConnectError?: boolean;
  /** Applications answer so every day. Unless a proxy owns up to it, it raises no alarm. */
  isEveryday?: boolean;
}

const NOT_READY = ["failfast", "loadshed"];
const UNAVAILABLE: ProxyAnswer = { errors: [...NOT_READY, "i/o"], isConnectError: true };

/** With the gRPC status that a proxy gives for each. */
export const PROXY_ANSWERS: Partial<Record<string, ProxyAnswer>> = {
  403: { refusal: "denied" },
  "grpc 7": { refusal: "denied" },
  404: { refusal: "no-route", errors: ["gateway domain invalid"], isEveryday: true },
  "grpc 5": { refusal: "no-route", errors: ["gateway domain invalid"], isEveryday: true },
  429: { refusal: "rate-limited", isEveryday: true },
  "grpc 8": { refusal: "rate-limited", isEveryday: true },
  500: { errors: ["unexpected"], isEveryday: true },
  "grpc 13": { errors: ["unexpected"], isEveryday: true },
  502: UNAVAILABLE,
  503: { errors: NOT_READY },
  504: UNAVAILABLE,
  "grpc 4": UNAVAILABLE,
  "grpc 14": UNAVAILABLE,
  508: { errors: ["gateway loop"] },
  "grpc 10": { errors: ["gateway loop"], isEveryday: true },
  [NO_RESPONSE]: { errors: ["i/o", "unexpected"] },
  [TCP.reset]: { refusal: "denied" },
  [TCP.broken]: { refusal: "denied", isEveryday: true },
};

/** Linkerd counts these as failures too. Any other answer of an application's, such as 404, is a call that worked. */
export function isServerError(outcome: string): boolean {
  return /^(5\d\d|grpc (2|4|7|13|14|15))$/.test(outcome);
}

export function outcomeWords(outcome: string): string {
  if (outcome.startsWith("grpc")) return outcome.replace("grpc", "gRPC status");
  if (outcome === FAIL_FAST) return "fail-fast";
  if (outcome === CUT_SHORT) return "an incomplete response";
  if (outcome === GAVE_UP) return "a timeout";
  if (outcome === TCP.unknown) return "an outcome that the proxy does not count";
  if (outcome === TCP.silent) return "no data in reply";
  return /^\d/.test(outcome) ? `status ${outcome}` : "a reset";
}

/** Under a ServiceProfile every error is "unclassified". Those that no endpoint counted never got one. */
function outcomeOfError(error: string): string {
  if (/fail.?fast|load.?shed|unclassified/i.test(error)) return FAIL_FAST;
  return error === UNANSWERED || /timeout|cancel|unknown/i.test(error) ? GAVE_UP : NO_RESPONSE;
}

/** A connection that is closed in good order looks the same whether or not anything answered, but for its bytes. */
function tcpOutcomes(tcp: NonNullable<Sent["tcp"]>, otherErrors: number): Outcome[] {
  const { accepted, opaque, closed, failed, connected, receivedBytes } = tcp;
  const isAnswered = receivedBytes > 0;
  if (opaque + failed === 0) {
    // An old proxy counts a call that got no endpoint only as a connection, and as an error with no destination.
    const failedFast = connected === 0 && !isAnswered ? Math.min(accepted, otherErrors) : 0;
    if (failedFast >= FEWEST_CALLS) return [{ outcome: FAIL_FAST, count: failedFast }];
    return [{ outcome: isAnswered ? TCP.unknown : TCP.silent, count: Math.max(accepted, connected) }];
  }
  return [
    { outcome: connected === 0 && !isAnswered ? FAIL_FAST : isAnswered ? TCP.broken : TCP.reset, count: failed },
    { outcome: TCP.passed, count: isAnswered ? Math.min(opaque, closed, connected) : 0 },
    // Beside failures, the rest are those that have yet to fail.
    { outcome: TCP.silent, count: isAnswered || failed > 0 ? 0 : opaque },
  ];
}

/** `otherErrors` are those that the proxy counted with no destination. */
export function outcomesOf({ responses, errors, tcp }: Sent, otherErrors = 0): Outcome[] {
  // A call that broke after it got an endpoint is among both the responses and the errors.
  let broken = sumOf(responses, ({ outcome, count }) => (outcome === NO_RESPONSE ? count : 0));
  const unanswered = Object.entries(errors).map(([error, count]) => {
    const twice = /fail.?fast|load.?shed/i.test(error) ? 0 : Math.min(count, broken);
    broken -= twice;
    return { outcome: outcomeOfError(error), count: count - twice };
  });
  return [...responses, ...unanswered, ...(tcp ? tcpOutcomes(tcp, otherErrors) : [])].filter(({ count }) => count > 0);
}

export function failFastsIn(sent: Sent): number {
  return sumOf(outcomesOf(sent), ({ outcome, count }) => (outcome === FAIL_FAST ? count : 0));
}

/** It ended in a way that no proxy causes. */
export function isPlainAnswer(outcome: string): boolean {
  return !PROXY_ANSWERS[outcome] && outcome !== FAIL_FAST && !NEVER_CLEAR.includes(outcome);
}

/** How many calls may have failed on the path. */
export function troubledCalls(sent: Sent): number {
  const isTroubled = (outcome: string): boolean =>
    !isPlainAnswer(outcome) && outcome !== TCP.unknown && !PROXY_ANSWERS[outcome]?.isEveryday;
  return sumOf(outcomesOf(sent), ({ outcome, count }) => (isTroubled(outcome) ? count : 0));
}
