import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { useQuery } from "../data/use-query";
import { queryString } from "../data/view-keys";

export function DownloadSnapshot({ children }: { children: ReactNode }): ReactNode {
  const { at } = useQuery();
  return (
    <a download href={`/api/ui/snapshot${queryString({ at })}`} title="Download the masked snapshot" className="button">
      <Download aria-hidden size={15} />
      {children}
    </a>
  );
}
