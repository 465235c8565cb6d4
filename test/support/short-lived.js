/** V8's flags for a test file or a board, which lives for seconds and would spend half of them warming up. */
export const SHORT_LIVED = [
  "--liftoff-only",
  "--wasm-lazy-validation",
  "--min-semi-space-size=16",
  "--initial-old-space-size=400",
  "--no-memory-reducer",
  // Later versions refuse it.
  ...(process.versions.node.startsWith("20.") ? ["--interrupt-budget=5000000"] : []),
];
