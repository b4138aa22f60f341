// Which words of each relay's command line may enter a snapshot. Whatever is not listed here is masked.
import { memoizeByText } from "../../memo";
import type { Container } from "../../model/pod-spec";

export type ProgramName = "socat" | "chisel" | "frpc" | "frps" | "rathole" | "cloudflared";

/** The part of a word that is kept, if any. */
type Keep = (word: string) => string | undefined;

export interface Program {
  name: ProgramName;
  /** The flags that take no value, without their dashes. */
  switches: RegExp;
  values: Record<string, Keep>;
  operand: Keep;
  readsFile?: boolean;
}

function whole(pattern: string): Keep {
  const expression = new RegExp(`^(?:${pattern})$`, "i");
  return (word) => (expression.test(word) ? word : undefined);
}

export const HOST = String.raw`(?:[a-z0-9.-]+|\[[0-9a-f:]+\])`;
const filePath = whole(String.raw`[\w./-]+\.(?:toml|ya?ml|json|ini|conf)`);

const socatAddress = whole(String.raw`(?:tcp|openssl|ssl)[46]?(?:-l|-listen|-connect)?:(?:${HOST}:)?\d{1,5}`);
const socatOption = whole(String.raw`fork|reuseaddr|reuseport|keepalive|nodelay|bind=${HOST}`);

function socatOperand(word: string): string | undefined {
  const [address = "", ...options] = word.split(",");
  return socatAddress(address) && [address, ...options.filter(socatOption)].join(",");
}

const chiselWord = whole(String.raw`client|server|(?:R:)?(?:(?:${HOST}:)?\d{1,5}:)?${HOST}:\d{1,5}(?:/tcp|/udp)?`);
const CHISEL_URL = new RegExp(String.raw`^((?:http|ws)s?://)(?:[^?#]*@)?(${HOST}(?::\d{1,5})?)(?:[/?#][^@]*)?$`, "i");

function chiselOperand(word: string): string | undefined {
  return chiselWord(word) ?? CHISEL_URL.exec(word)?.slice(1).join("");
}

const FRP = { switches: /^strict[_-]config$/, values: { c: filePath, config: filePath }, operand: whole("frp[cs]") };

const PROGRAMS: Program[] = [
  { name: "socat", switches: /^(?:d+\d?|[vx46]|l[shu]|[tTb]\d+)$/, values: {}, operand: socatOperand },
  {
    name: "chisel",
    switches: /^(?:v|pid|reverse|socks5|tls-skip-verify)$/,
    values: {},
    operand: chiselOperand,
  },
  { name: "frpc", ...FRP, readsFile: true },
  { name: "frps", ...FRP },
  { name: "rathole", switches: /^(?:s|c|server|client)$/, values: {}, operand: filePath, readsFile: true },
  {
    name: "cloudflared",
    switches: /^(?:no-autoupdate|post-quantum|no-tls-verify)$/,
    values: {
      config: filePath,
      hostname: whole(HOST),
      url: whole(String.raw`(?:tcp://)?${HOST}?:\d{1,5}`),
      token: () => undefined,
      "token-file": () => undefined,
    },
    operand: whole("tunnel|run|access|tcp"),
    readsFile: true,
  },
];

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

const nameInImage = memoizeByText(1000, (image) => baseName(image).replace(/[:@].*/, ""));

export function imageName({ image }: Container): string {
  return nameInImage(image);
}

const BY_NAME = new Map<string, Program>(PROGRAMS.map((program) => [program.name, program]));

export function programOf(container: Container): Program | undefined {
  return BY_NAME.get(baseName(container.command[0] ?? "")) ?? BY_NAME.get(imageName(container));
}
