// What is kept of an Event's message. A probe, a hook or an operator can write anything there, a password included, so
// only the parts that Kubernetes itself writes are kept.
import { unique } from "../collections";
import { MASKED } from "../model/container-words";
import { LONGEST_MESSAGE, LONGEST_READ, maskMessage } from "./mask-message";

function anyOf(...patterns: string[]): RegExp {
  return new RegExp(`^(?:${patterns.join("|")})$`);
}

/** Reasons whose messages are made of names, addresses and fixed words. */
const PLAIN_REASONS = anyOf(
  // The scheduler and the kubelet
  "Scheduled|FailedScheduling|Preempted|Pulling|Pulled|Created|Started|Killing|BackOff|Evicted|TaintManagerEviction",
  "InspectFailed|ErrImageNeverPull|SandboxChanged|DNSConfigForming|SuccessfulAttachVolume|SystemOOM|Rebooted|Starting",
  "Node[A-Z]\\w+|RegisteredNode|RemovingNode",
  // Workload, Endpoints and balancer controllers
  "ScalingReplicaSet|Successful(?:Create|Delete)|Type|ClusterIP\\w+|Port(?:NotAllocated|OutOfRange|AlreadyAllocated)",
  "(?:Ensur|Delet|Updat)(?:ing|ed)LoadBalancer|IPAllocated|AllocationFailed|nodeAssigned|SuccessfullyReconciled",
  // Linkerd
  "ServiceMirroringSkipped|Injected|InjectionSkipped|IssuedLeafCertificate|Issuer(?:Updated|UpdateSkipped|ValidationFailed)",
);

/** Reasons whose messages open in Kubernetes' words, and go on in those of a driver, a webhook, a registry or a cloud. */
const RELAYING_REASONS = anyOf(
  "Failed(?:Mount|AttachVolume|CreatePodSandBox|Create|Delete|ToUpdateEndpoint(?:Slices)?|(?:Build|Deploy)Model)?",
  "NetworkNotReady|\\w*LoadBalancer\\w*",
);

/** From here on a message quotes a command, its output, or what a webhook made of a pod's spec. */
const QUOTATION =
  /(\b(?:command|exec|output|stderr|stdout|arguments|denied (?:the )?request|Invalid value)\b[:=]?)[^]*/i;

/** How a message about a probe, a hook or a container's start opens. */
const OPENING =
  /^(?:(?:Readiness|Liveness|Startup) probe (?:failed|errored|warning)|(?:Exec|HTTP) lifecycle hook|(?:PostStart|PreStop)Hook failed|Error(?=:))/;
/** What the kubelet and the runtime add to such a message. Each can hold nothing but its own words, a number or an address. */
const OUTCOMES = new RegExp(
  [
    /HTTP probe failed with statuscode: \d{3}\b/,
    /dial tcp (?:\d{1,3}(?:\.\d{1,3}){3}|\[[\da-f:]{2,39}\]):\d{1,5}\b/,
    /connection refused|connection reset by peer|no route to host|i\/o timeout|context deadline exceeded|timed out/,
    /exited with \d{1,3}\b|executable file not found|no such file or directory|permission denied/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "g",
);
/** The reason `Failed` is also given where an image or a setting is missing. */
const PLAIN_FAILURE =
  /^Error: (?:[A-Z][A-Za-z]+$|(?:secret|configmap) "[\w.-]+" not found$|couldn't find key |container has runAsNonRoot )/;

const LEADS_TO_SECRET =
  /(?<=^| )(?:token|passw|passphrase|pwd|secret(?! "\S+" not found)|credential|key|auth|bearer|basic|login|command|exec)/i;
const WORD = String.raw`(?:[A-Z]?[a-z]{1,19}|\d{1,3})`;
/** What Kubernetes puts before and between the parts that it relays. */
const FRAME = [
  /(?:volume|pods|webhook|image|sandbox) "[a-z\d][\w./:@-]{0,252}"/,
  /(?:secret|configmap|serviceaccount) "[a-z\d.-]{1,253}" not found/,
  /(?:Mount|Attach)Volume\.[A-Z][A-Za-z]{1,15}|rpc error: code = [A-Za-z]{1,20} desc =|:/,
].map(({ source }) => source);

function runOf(word: string): RegExp {
  return new RegExp(`^(?:(?:${word})(?: |$))*`);
}
const ORDINARY_WORDS = runOf(`${WORD}[,.]?`);
const RELAYED_WORDS = runOf(`(?:${FRAME.join("|")}|${WORD})[,.:]?`);

/** The ordinary words that a message opens with. They end before a value of any kind, and before a secret's name. */
function openingWords(message: string, run: RegExp): string {
  const words = run.exec(message.slice(0, LONGEST_MESSAGE))?.[0] ?? "";
  const kept = words.slice(0, LEADS_TO_SECRET.exec(words)?.index);
  return kept === message ? kept : kept.slice(0, kept.lastIndexOf(" ") + 1) + MASKED;
}

/** Safe to apply to its own result. */
export function keptMessage(reason: string, message: string): string {
  const isPlain = PLAIN_REASONS.test(reason) || (reason === "Failed" && PLAIN_FAILURE.test(message));
  const opening = OPENING.exec(message)?.[0];
  if (opening === message) return message;
  if (opening && !(isPlain && opening === "Error")) {
    const outcomes = unique(message.slice(0, LONGEST_READ).match(OUTCOMES) ?? []).slice(0, 3);
    return `${opening}: ${outcomes.join(": ") || MASKED}`;
  }
  const unquoted = message.replace(QUOTATION, `$1 ${MASKED}`);
  if (isPlain) return maskMessage(unquoted);
  return RELAYING_REASONS.test(reason) ? openingWords(unquoted, RELAYED_WORDS) : openingWords(message, ORDINARY_WORDS);
}
