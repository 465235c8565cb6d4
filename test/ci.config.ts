import { defineConfig } from "vitest/config";
import base from "../vitest.config.ts";
import packaging from "./package/vitest.config.ts";

// `npm test` and `npm run test:package` in one pool, so that no core waits for the end of either.
export default defineConfig({
  ...packaging,
  test: { ...packaging.test, include: [...base.test!.include!, ...packaging.test!.include!] },
});
