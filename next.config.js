// Not TypeScript, for which every board would load a compiler as it starts.

/** @type {import("next").NextConfig} */
const config = {
  distDir: process.env.NEXT_DIST_DIR || ".next",
  // Next rewrites a tsconfig unless it extends another. Types are checked by `npm run typecheck`.
  typescript: { tsconfigPath: "tsconfig.next.json", ignoreBuildErrors: true },
  turbopack: { root: import.meta.dirname },
  agentRules: false,
  experimental: {
    agentUpgrade: false,
    // Lets a page answer 403.
    authInterrupts: true,
    // A route is loaded by its first request, so a board that has just started answers sooner.
    preloadEntriesOnStart: false,
    turbopackSourceMaps: process.env.NODE_ENV !== "production",
  },
  poweredByHeader: false,
  devIndicators: false,
  images: { unoptimized: true },
  // Every page would otherwise ask for the icon again, twice.
  headers: () => [{ source: "/icon.svg", headers: [{ key: "Cache-Control", value: "public, max-age=86400" }] }],
};

export default config;
