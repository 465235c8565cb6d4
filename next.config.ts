import type { NextConfig } from "next";

const config: NextConfig = {
  distDir: process.env.NEXT_DIST_DIR || ".next",
  // Next rewrites a tsconfig unless it extends another. Types are checked by `npm run typecheck`.
  typescript: { tsconfigPath: "tsconfig.next.json", ignoreBuildErrors: true },
  turbopack: { root: import.meta.dirname },
  agentRules: false,
  // authInterrupts lets a page answer 403.
  experimental: { agentUpgrade: false, authInterrupts: true },
  poweredByHeader: false,
  devIndicators: false,
  images: { unoptimized: true },
  // Every page would otherwise ask for the icon again, twice.
  headers: () => [{ source: "/icon.svg", headers: [{ key: "Cache-Control", value: "public, max-age=86400" }] }],
};

export default config;
