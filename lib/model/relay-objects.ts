// The fields of the custom kinds that say where a tunnel or a relay leads.
import { MASKED } from "./container-words";
import {
  constant,
  flag,
  integer,
  isRecord,
  list,
  numberOrName,
  optionalSection,
  Field,
  requiredText,
  section,
  text,
} from "./fields";
import { metadata } from "./metadata";

const custom = { apiVersion: requiredText, metadata };
const named = optionalSection({ name: requiredText, namespace: text });

/** Uplink's kind has `tcpPorts`, and the operator's has the rest. */
const tunnel = section({
  kind: constant("Tunnel"),
  ...custom,
  spec: section({ tcpPorts: list(integer), serviceRef: named }),
  status: section({ hostIP: text, hostStatus: text, clientDeploymentRef: named }),
});

const SNI_LIST = /HostSNI\(`[\w.*-]+`(?:,\s*`[\w.*-]+`)*\)/g;

/** A rule is kept only if it is a plain list of server names. */
function keptRule(match: string): string {
  return /^#(?:\s*\|\|\s*#)*$/.test(match.trim().replace(SNI_LIST, "#")) ? match : MASKED;
}

const ingressRouteTcp = section({
  kind: constant("IngressRouteTCP"),
  ...custom,
  spec: section({
    entryPoints: list(requiredText),
    routes: list(
      section({
        match: requiredText.transform(keptRule),
        services: list(
          section({
            name: requiredText,
            namespace: text,
            port: numberOrName,
            tls: flag,
            serversTransport: text,
            proxyProtocol: optionalSection({ version: integer }),
          }),
        ),
      }),
    ),
    tls: optionalSection({ passthrough: flag }),
  }),
});

const bindList = list(section({ port: integer, ssl: flag, accept_proxy: flag }));

/** Binds are a list in the first version of this kind, and a map by name in the later one. */
const haproxyBinds = new Field((binds) => bindList.parse(isRecord(binds) ? Object.values(binds) : binds));

const haproxyTcp = section({
  kind: constant("TCP"),
  ...custom,
  spec: list(
    section({ frontend: section({ binds: haproxyBinds }), service: section({ name: requiredText, port: integer }) }),
  ),
});

const bareUrl = text.transform((url) => (/^(?:[a-z]+:\/\/)?[a-z0-9.-]+(?::\d+)?$/i.test(url ?? "") ? url : undefined));

const agentEndpoint = section({
  kind: constant("AgentEndpoint"),
  ...custom,
  spec: section({ url: bareUrl, upstream: section({ url: bareUrl, proxyProtocolVersion: text }) }),
  status: section({ assignedURL: bareUrl }),
});

export const RELAY_FIELDS = {
  Tunnel: tunnel,
  IngressRouteTCP: ingressRouteTcp,
  TCP: haproxyTcp,
  AgentEndpoint: agentEndpoint,
};
