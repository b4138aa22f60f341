// How a call ended, as its caller's proxy saw it, and who can have ended it so.
import { sumOf } from "../../collections";
import { NO_RESPONSE, type Refusal, type Sent } from "../../model/traffic";

/** The caller's proxy had no endpoint to send it to. */
export const FAIL_FAST = "fail-fast";
/** The client or a route's time-out gave up first. */
export const GAVE_UP = "gave-up";
/** Opaque connections: one with an answer, one that broke with none, one that broke, and one of which too little is counted. */
export const TCP = { passed: "tcp passed", reset: "tcp reset", broken: "tcp broken", unknown: "tcp unknown" };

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
  if (outcome === GAVE_UP) return "no answer in time";
  if (outcome === TCP.unknown) return "no outcome that this proxy counts";
  return /^\d/.test(outcome) ? `status ${outcome}` : "a reset";
}

function outcomeOfError(error: string): string {
  if (/fail.?fast|load.?shed/i.test(error)) return FAIL_FAST;
  return /timeout|cancel|unknown/i.test(error) ? GAVE_UP : NO_RESPONSE;
}

export function failFastsIn({ errors, tcp }: Sent): number {
  const failedFast = Object.entries(errors).filter(([error]) => outcomeOfError(error) === FAIL_FAST);
  return sumOf(failedFast, ([, count]) => count) + (tcp?.connected === 0 ? tcp.failed : 0);
}

/** A connection that is closed in good order looks the same whether or not anything answered, but for its bytes. */
function tcpOutcomes({ accepted, opaque, failed, connected, receivedBytes }: NonNullable<Sent["tcp"]>): Outcome[] {
  if (opaque + failed === 0) return [{ outcome: TCP.unknown, count: Math.max(accepted, connected) }];
  const isAnswered = receivedBytes > 0;
  return [
    { outcome: connected === 0 ? FAIL_FAST : isAnswered ? TCP.broken : TCP.reset, count: failed },
    // With no byte back, the rest are those that have yet to fail.
    { outcome: TCP.passed, count: isAnswered ? Math.min(opaque - failed, connected) : 0 },
    { outcome: TCP.unknown, count: isAnswered || failed > 0 ? 0 : opaque },
  ];
}

export function outcomesOf({ responses, errors, tcp }: Sent): Outcome[] {
  const ofErrors = (outcome: string): number =>
    sumOf(Object.entries(errors), ([error, count]) => (outcomeOfError(error) === outcome ? count : 0));
  // A call that broke after it got an endpoint is among both the responses and the errors.
  const broken = sumOf(responses, ({ outcome, count }) => (outcome === NO_RESPONSE ? count : 0));
  const [reset, gaveUp] = [ofErrors(NO_RESPONSE), ofErrors(GAVE_UP)];
  return [
    ...responses,
    { outcome: FAIL_FAST, count: ofErrors(FAIL_FAST) },
    { outcome: NO_RESPONSE, count: reset - broken },
    { outcome: GAVE_UP, count: gaveUp - Math.max(0, broken - reset) },
    ...(tcp ? tcpOutcomes(tcp) : []),
  ].filter(({ count }) => count > 0);
}
