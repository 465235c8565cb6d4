import { createRequire } from "node:module";
import { join } from "node:path";
import { packageRoot } from "./paths";

/** The functions of native/addon. */
export interface Addon {
  /** The token as the runtime's own header computes it. */
  siteToken(pc: bigint, kind: number): bigint;
  /** A name that is not mangled comes back unchanged. */
  demangle(name: string): string;
  /** Null unless `path` is a readable 64-bit ELF file. `instrumented` says that CuSan's runtime is linked in. */
  readElf(path: string): { buildId: string | null; instrumented: boolean } | null;
}

export function addonPath(): string {
  return join(packageRoot(), "dist", "addon", "raceboard.node");
}

/** Null where the addon was not built, or was built for another machine. */
export function loadAddon(): Addon | null {
  try {
    return createRequire(import.meta.url)(addonPath()) as Addon;
  } catch {
    return null;
  }
}
