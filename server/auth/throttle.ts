const WINDOW_MS = 60_000;
const MOST_CLIENTS = 10_000;
/** Clients beyond the bound share one allowance. Forgetting the oldest instead would hand out new ones. */
const OTHERS = "others";

interface Window {
  endsAt: number;
  failures: number;
}

/** Allows each client so many failures in the minute after its first. A success earns nothing back. */
export class Throttle {
  /** In the order in which they end. */
  private readonly windows = new Map<string, Window>();

  constructor(
    private readonly mostFailures: number,
    private readonly mostClients = MOST_CLIENTS,
  ) {}

  /** Zero if the client may try now. */
  waitSeconds(client: string): number {
    const window = this.windows.get(this.keyOf(client));
    return window && window.failures >= this.mostFailures ? Math.ceil((window.endsAt - performance.now()) / 1000) : 0;
  }

  countFailure(client: string): void {
    const key = this.keyOf(client);
    const window = this.windows.get(key) ?? { endsAt: performance.now() + WINDOW_MS, failures: 0 };
    window.failures++;
    this.windows.set(key, window);
  }

  private keyOf(client: string): string {
    for (const [key, { endsAt }] of this.windows) {
      if (endsAt > performance.now()) break;
      this.windows.delete(key);
    }
    return this.windows.has(client) || this.windows.size < this.mostClients ? client : OTHERS;
  }
}
