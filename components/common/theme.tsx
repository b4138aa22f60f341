"use client";

import { usePathname } from "next/navigation";
import { ThemeProvider } from "next-themes";
import type { ReactNode } from "react";
import { useQuery } from "../data/use-query";

/** The wall's URL may name a theme. That holds for its tab alone, and is not stored. */
export function Theme({ nonce, children }: { nonce: string | undefined; children: ReactNode }): ReactNode {
  const { theme } = useQuery();
  const isForced = usePathname() === "/wall" && (theme === "dark" || theme === "light");
  return (
    <ThemeProvider nonce={nonce} forcedTheme={isForced ? theme : undefined} disableTransitionOnChange>
      {children}
    </ThemeProvider>
  );
}
