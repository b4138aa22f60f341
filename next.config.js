/** @type {import("next").NextConfig} */
export default {
  poweredByHeader: false,
  // `npm run dev` would otherwise write an AGENTS.md into the checkout.
  agentRules: false,
  images: { unoptimized: true },
  // `npm run typecheck` does this, and a user's first start should not wait for it.
  typescript: { ignoreBuildErrors: true },
  turbopack: { root: import.meta.dirname },
};
