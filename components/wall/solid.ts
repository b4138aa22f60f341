import type { Status } from "@/lib/model/report";

/** A state's icon takes the colour of the text on it. */
export const SOLID: Record<Status, string> = {
  failing: "bg-solid-bad text-white [&_svg]:text-white",
  degraded: "bg-solid-warn text-black [&_svg]:text-black",
  unknown: "bg-solid-unknown text-white [&_svg]:text-white",
  untested: "bg-line text-ink [&_svg]:text-ink",
  working: "bg-solid-good text-white [&_svg]:text-white",
};
