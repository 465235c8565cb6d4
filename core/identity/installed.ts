/** Tells other people's code by where it is installed, which needs no list of its names. */
import { remembering } from "../base/remember";
import type { Frame } from "../schema/report";

const PYTHON_PACKAGE = /\/(?:site|dist)-packages\//;
/** Folders that hold nothing but copies of other projects, each in a folder of its own. */
const VENDORED = /\/(?:_deps|third[-_]?party|3rd[-_]?party|vendor|vcpkg_installed|\.conan2?\/(?:p|data))\/([^/]+)\//i;
/** Where package managers put headers and libraries. */
const MANAGED =
  /^\/(?:usr\/)?lib(?:32|64)?\/|^\/nix\/store\/\w{32}-[^/]+\/(?:include|lib)\/|\/(?:\w*conda\d?|mini(?:forge|mamba)\d?|\w*mamba\w*|\.pixi|spack\/opt|opt\/spack)\/(?:[^/]+\/){0,4}(?:include|lib|lib64)\//;
/** People install their own programs here too, and those come with lines. */
const SHARED_PREFIX = /^\/(?:opt|usr\/local)\/(?:[^/]+\/)*lib(?:64)?\/.*\.so\b/;

export const THIRD_PARTY = "third-party";

const rooted = (path: string): string => `/${path.replaceAll("\\", "/")}`.replace("//", "/");

/** The package that a file was installed or vendored with, if its path shows one. */
export function packageAt(path: string): string | null {
  const whole = rooted(path);
  if (PYTHON_PACKAGE.test(whole)) return "Python";
  return VENDORED.exec(whole)?.[1]?.replace(/-(?:src|build)$/, "") ?? null;
}

const installedAt = remembering((path) =>
  /[\\/]/.test(path) ? (packageAt(path) ?? (MANAGED.test(path) ? THIRD_PARTY : null)) : null,
);

/** The package that a frame's file or binary was installed with. */
export function installedWith({ file, line, module = "" }: Frame): string | null {
  const name = installedAt(file ?? "") ?? installedAt(module);
  return name ?? (line === null && SHARED_PREFIX.test(module) ? THIRD_PARTY : null);
}
