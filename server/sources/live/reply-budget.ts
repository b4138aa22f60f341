import { ReadError } from "./read-error";

const MB = 2 ** 20;
/** A page of a list is a few MB. */
const MOST_MB = 128;
/** A reply this small is not to blame for the others. */
const ALWAYS_ALLOWED = MB;

export interface Share {
  /** Gives the size so far. Throws if there is no room. */
  add: (bytes: number) => number;
  release: () => void;
}

/** Bounds what one server's unfinished replies hold, unpacked. They share it, since dozens are open at once. */
export class ReplyBudget {
  private held = 0;

  constructor(private readonly server: string) {}

  share(): Share {
    let own = 0;
    return {
      add: (bytes) => {
        own += bytes;
        this.held += bytes;
        if (this.held > MOST_MB * MB && own > ALWAYS_ALLOWED)
          throw new ReadError("unreachable", `${this.server} sends more than the limit of ${MOST_MB} MB at once.`);
        return own;
      },
      release: () => {
        this.held -= own;
        own = 0;
      },
    };
  }
}
