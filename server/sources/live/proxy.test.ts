import { expect, test } from "vitest";
import { proxyUrlOf } from "./proxy";

const PROXY = "http://proxy.example:3128";
const proxyFor = (server, env) => proxyUrlOf({ cluster: { server } }, { HTTPS_PROXY: PROXY, ...env });

test.each([
  ["https://api.example.com", "", true],
  ["https://api.example.com", "*", false],
  ["https://api.example.com", "other.org, example.com", false],
  ["https://api.example.com", ".example.com", false],
  ["https://api.example.com", "*.example.com", false],
  ["https://example.com", ".example.com", true],
  ["https://notexample.com", "example.com", true],
  ["https://api.example.com:6443", "example.com:6443", false],
  ["https://api.example.com:6443", "example.com:443", true],
  ["https://10.1.2.3", "10.0.0.0/8", false],
  ["https://11.1.2.3", "10.0.0.0/8,1.2.3", true],
  ["https://[fd00::1]:6443", "fd00::1", false],
  ["https://[fd00::1]:6443", "[fd00::1]:6443", false],
  ["https://127.0.0.1:6443", "", false],
  ["https://localhost:6443", "", false],
  ["http://api.example.com", "", false],
])("%s with NO_PROXY=%s goes through HTTPS_PROXY: %s", (server, exempt, isProxied) => {
  expect(proxyFor(server, { no_proxy: exempt })).toBe(isProxied ? PROXY : undefined);
});

test("a proxy needs no scheme, the kubeconfig's comes first, and a pod's own server is dialled directly", () => {
  const cluster = { server: "https://api.example.com" };
  const env = { https_proxy: "proxy.example:3128" };
  expect(proxyUrlOf({ cluster }, env)).toBe(PROXY);
  expect(proxyUrlOf({ cluster: { ...cluster, "proxy-url": "socks5://jump:1080" } }, env)).toBe("socks5h://jump:1080");
  expect(proxyUrlOf({ cluster, isDialledDirectly: true }, env)).toBeUndefined();
});
