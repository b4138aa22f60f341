import Link from "next/link";
import type { ReactNode } from "react";

export default function NotFound(): ReactNode {
  return (
    <main className="card mx-4 mt-16 max-w-xl space-y-3 p-6 sm:mx-auto">
      <h1 className="text-xl font-semibold">mirrorpath has no such page</h1>
      <Link href="/" prefetch={false} className="text-link underline">
        See all mirrors
      </Link>
    </main>
  );
}
