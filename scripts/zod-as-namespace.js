import { readFileSync } from "node:fs";

/**
 * Zod's `z` is one object that holds everything, fifty languages too. As a namespace, only what is used stays.
 * @type {import("esbuild").Plugin}
 */
export const zodAsNamespace = {
  name: "zod-as-namespace",
  setup(bundler) {
    bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace('import { z } from "zod"', 'import * as z from "zod"'),
      loader: "ts",
    }));
  },
};
