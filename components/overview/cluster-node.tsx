import { Server, Unplug } from "lucide-react";
import type { ReactNode } from "react";
import type { FleetCluster } from "../common/fleet";

export function Trouble({ text }: { text: string }): ReactNode {
  return (
    <span className="text-warn inline-flex items-center gap-0.5 text-xs font-semibold whitespace-nowrap">
      <Unplug aria-hidden size={12} className="shrink-0" />
      {text}
    </span>
  );
}

/** Its last line is always there, so that the box keeps its size when the cluster is lost. */
export function ClusterNode({
  cluster: { name, shortName, trouble },
  isRoomy,
  children,
}: {
  cluster: FleetCluster;
  isRoomy: boolean;
  children?: ReactNode;
}): ReactNode {
  return (
    <span
      title={name}
      data-cluster={name}
      data-trouble={trouble}
      className={`flex min-w-0 flex-col items-center justify-center rounded-lg border px-1 py-1 text-center ${isRoomy ? "" : "max-sm:justify-start"} ${trouble ? "border-warn bg-warn-soft outline-warn border-dashed outline-1 outline-dashed" : "border-line bg-band"}`}
    >
      {isRoomy && <Server aria-hidden size={16} className="text-quiet mb-0.5" />}
      <span className={`font-semibold wrap-anywhere ${isRoomy ? "text-sm" : "text-xs leading-3.5"}`}>{shortName}</span>
      <span className="text-quiet flex h-4 items-center text-xs whitespace-nowrap">
        {trouble ? <Trouble text={trouble} /> : children}
      </span>
    </span>
  );
}
