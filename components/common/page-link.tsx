import Link from "next/link";
import type { ComponentProps, ReactNode } from "react";
import type { Query } from "@/lib/views/view";
import { useQuery } from "../data/use-query";
import { queryString } from "../data/view-keys";

/** Makes the URL of another page of the same data: of the opened file, if there is one. */
export function usePageUrl(): (path: string, query?: Query) => string {
  const { file } = useQuery();
  return (path, query) => path + queryString({ file, ...query });
}

export function PageLink({
  to,
  query,
  ...rest
}: { to: string; query?: Query } & Omit<ComponentProps<typeof Link>, "href">): ReactNode {
  return <Link href={usePageUrl()(to, query)} prefetch={false} {...rest} />;
}
