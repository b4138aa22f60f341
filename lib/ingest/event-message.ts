// What is kept of an Event's message. A probe, a hook or an operator can write anything there, a password included, so
// only the parts that Kubernetes itself writes are kept.
import { unique } from "../collections";
import { MASKED } from "../model/container-words";
import { LONGEST_MESSAGE, LONGEST_READ, maskMessage } from "./mask-message";

/** Reasons whose messages are made of names, addresses and fixed words. */
const PLAIN_REASONS = new RegExp(
  `^(?:${[
    // The scheduler and the kubelet
    "Scheduled|FailedScheduling|Preempted|Pulling|Pulled|Created|Started|Killing|BackOff|Evicted|TaintManagerEviction",
    "InspectFailed|ErrImageNeverPull|SandboxChanged|FailedCreatePodSandBox|NetworkNotReady|DNSConfigForming",
    "FailedMount|FailedAttachVolume|SuccessfulAttachVolume|OOMKilling|SystemOOM|Rebooted|Starting",
    "Node[A-Z]\\w+|RegisteredNode|RemovingNode",
    // Workload, Endpoints and balancer controllers
    "ScalingReplicaSet|Successful(?:Create|Delete)|Failed(?:Create|Delete)|FailedToUpdateEndpoint(?:Slices)?",
    "\\w*LoadBalancer\\w*|Type|ClusterIP\\w+|Port(?:NotAllocated|OutOfRange|AlreadyAllocated)|Sync",
    "IPAllocated|AllocationFailed|nodeAssigned|Failed(?:Build|Deploy)Model|SuccessfullyReconciled",
    // Linkerd
    "ServiceMirroringSkipped|Injected|InjectionSkipped|IssuedLeafCertificate|Issuer(?:Updated|UpdateSkipped|ValidationFailed)",
  ].join("|")})$`,
);

/** From here on a message quotes a command, its output, or what a webhook made of a pod's spec. */
const QUOTATION = /(\b(?:command|exec|output|stderr|stdout|arguments|denied the request|Invalid value)\b[:=]?)[^]*/i;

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
  /^(?:Failed to pull image |Error: (?:[A-Z][A-Za-z]+$|(?:secret|configmap) "[\w.-]+" not found$|couldn't find key |container has runAsNonRoot ))/;

/** Of any other message, the ordinary words that it opens with. They end before a value of any kind. */
const ORDINARY_WORDS = /^(?:(?:[A-Z]?[a-z]{1,19}|\d{1,3})[,.]?(?: |$))*/;
const LEADS_TO_SECRET = /\b(?:token|passw|passphrase|pwd|secret|credential|key|auth|bearer|basic|login|command|exec)/i;

function openingWords(message: string): string {
  const words = ORDINARY_WORDS.exec(message.slice(0, LONGEST_MESSAGE))?.[0] ?? "";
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
  return isPlain ? maskMessage(message.replace(QUOTATION, `$1 ${MASKED}`)) : openingWords(message);
}
