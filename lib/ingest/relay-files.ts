// Reads the route out of a relay's configuration file. The file holds tokens too, so none of its text is kept.
import { parse as parseIni } from "ini";
import { parse as parseToml } from "smol-toml";
import { present } from "../collections";
import { isRecord, requiredText } from "../model/fields";
import { fileRoute, relayFile, type RelayFile } from "../model/relay-file";
import { parseYamlRecord } from "../model/yaml";

type Table = Record<string, unknown>;

function tableOf(value: unknown): Table {
  return isRecord(value) ? value : {};
}

function tablesIn(value: unknown): Table[] {
  return Array.isArray(value) ? value.map(tableOf) : [];
}

function parsed(parse: (source: string) => unknown, source: string): Table {
  try {
    return tableOf(parse(source));
  } catch {
    // The parser's message quotes the file.
    return {};
  }
}

function socket(address: unknown): Table {
  const [, host, port] = /^([^@/]+):(\d+)$/.exec(requiredText.parse(address)) ?? [];
  return { host, port };
}

function frpRoute({ name, type = "tcp", remotePort, localIP, localPort, plugin, transport }: Table): Table {
  const raw = tableOf(transport).proxyProtocolVersion ? "proxy-header" : "tcp";
  const mode = plugin ? "other" : type === "tcp" ? raw : type === "http" ? "http" : "other";
  return { name, listen: remotePort, host: localIP ?? "127.0.0.1", port: localPort, mode };
}

/** The INI format, which frp used before 0.52, in the terms of the newer ones. */
function fromFrpIni({ common, ...sections }: Table): Table {
  const { server_addr, server_port, includes, start } = tableOf(common);
  const proxies = Object.entries(sections).map(([name, proxy]) => {
    const { type, remote_port, local_ip, local_port, plugin, proxy_protocol_version } = tableOf(proxy);
    const transport = { proxyProtocolVersion: proxy_protocol_version };
    return { name, type, plugin, transport, remotePort: remote_port, localIP: local_ip, localPort: local_port };
  });
  return { serverAddr: server_addr, serverPort: server_port, includes, start, proxies };
}

function frpFiles(source: string): Table[] {
  // frp expands Go templates first. Quoted, such a value parses, and then reads as unknown.
  const quoted = source.replace(/([=:][ \t]*)\{\{[^{}\n]*\}\}[ \t]*$/gm, '$1"{{}}"');
  const config = /^[ \t]*\[common\]/m.test(source)
    ? fromFrpIni(parsed(parseIni, quoted))
    : [parsed(parseToml, quoted), parseYamlRecord(quoted)].find((table) => "serverAddr" in table);
  if (config?.serverAddr === undefined) return [];
  const routes = tablesIn(config.proxies)
    .filter(({ type, enabled }) => enabled !== false && !["udp", "sudp"].includes(requiredText.parse(type)))
    .map((proxy) => fileRoute.parse(frpRoute(proxy)));
  const isPartial =
    [config.includes, config.start, config.store].some(present) ||
    /^[ \t]*\{\{/m.test(source) ||
    routes.some(({ listen, mode }) => listen === undefined && mode !== "http");
  // Other programs have a serverAddr too.
  if (routes.length === 0 && !isPartial) return [];
  const server = { host: config.serverAddr, port: config.serverPort ?? 7000 };
  // A `start` list turns the other proxies off.
  return [{ format: "frpc", server, isPartial, routes: config.start ? [] : routes }];
}

function ratholeFiles(source: string): Table[] {
  const { client, server } = parsed(parseToml, source);
  const routesOf = (side: Table, route: (service: Table) => Table): Table[] =>
    Object.entries(tableOf(side.services))
      .filter(([, service]) => tableOf(service).type !== "udp")
      .map(([name, service]) => ({ name, mode: "tcp", ...route(tableOf(service)) }));
  return [
    isRecord(client) && {
      format: "rathole-client",
      server: socket(client.remote_addr),
      routes: routesOf(client, ({ local_addr }) => socket(local_addr)),
    },
    isRecord(server) && {
      format: "rathole-server",
      routes: routesOf(server, ({ bind_addr }) => ({ listen: socket(bind_addr).port, host: socket(bind_addr).host })),
    },
  ].filter(present);
}

function cloudflaredFiles(source: string): Table[] {
  const routes = tablesIn(parseYamlRecord(source).ingress)
    .filter(({ hostname }) => hostname !== undefined)
    .map(({ hostname, service }) => {
      const [, scheme, address] = /^(tcp|https?):\/\/([^/]+)\/?$/.exec(requiredText.parse(service)) ?? [];
      return { name: hostname, ...socket(address), mode: scheme === "tcp" ? "tcp" : scheme ? "http" : "other" };
    });
  return routes.length > 0 ? [{ format: "cloudflared", routes }] : [];
}

/** A file is known by a setting that it must have, which spares parsing every ConfigMap of a cluster. */
const FORMATS: [mark: RegExp, read: (source: string) => Table[]][] = [
  [/\b(?:serverAddr|server_addr)\b/, frpFiles],
  [/^[ \t]*\[(?:client|server)\.services\b/m, ratholeFiles],
  [/^(?:tunnel|credentials-file):/m, cloudflaredFiles],
];

const LONGEST_FILE = 65_536;

export function relayFilesIn(data: Record<string, string>): RelayFile[] {
  return Object.entries(data)
    .filter(([, source]) => source.length <= LONGEST_FILE)
    .flatMap(([key, source]) =>
      FORMATS.flatMap(([mark, read]) => (mark.test(source) ? read(source) : [])).map((file) =>
        relayFile.parse({ ...file, key }),
      ),
    );
}
