import type { Metadata } from "next";
import { headers } from "next/headers";
import type { ReactNode } from "react";
import { Theme } from "@/components/common/theme";
import { ADMITTED_BY_HEADER, NONCE_HEADER } from "@/server/http/page-headers";
import "./globals.css";

export const metadata: Metadata = { title: "mirrorpath", icons: "/icon.svg" };

/** Zod otherwise tries eval, which the content security policy refuses and reports. */
const WITHOUT_EVAL = "(globalThis.__zod_globalConfig ??= {}).jitless = true";

export default async function RootLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const requestHeaders = await headers();
  const nonce = requestHeaders.get(NONCE_HEADER) ?? undefined;
  return (
    // The theme is set before React starts, so that a dark page does not flash.
    <html lang="en" data-admitted-by={requestHeaders.get(ADMITTED_BY_HEADER)} suppressHydrationWarning>
      <body>
        <script nonce={nonce} dangerouslySetInnerHTML={{ __html: WITHOUT_EVAL }} />
        <Theme nonce={nonce}>{children}</Theme>
      </body>
    </html>
  );
}
