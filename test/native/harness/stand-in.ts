import { basename, dirname, join } from "node:path";
import { packageRoot } from "@/agent/shared/paths";
import { cached, filesIn, hashOf, once, toolkit } from "./cache";

const SOURCES = join(import.meta.dirname, "..", "stand-in");

async function buildLibrary(part: string, name: string, flags: string[] = [], headers: string[] = []) {
  const { include } = await toolkit();
  const files = filesIn(join(SOURCES, part));
  const sources = files.filter((file) => file.endsWith(".cpp"));
  const library = ["-shared", "-fPIC", `-Wl,-soname,${name}`, ...flags];
  return cached(name, hashOf([...files, ...headers]), [
    "g++",
    "-std=c++20",
    "-isystem",
    include,
    ...sources,
    ...library,
  ]);
}

/** Like NVIDIA's, it calls its own functions directly, so that no preloaded library comes between them. */
export const standInDriver = once(() => buildLibrary("driver", "libcuda.so.1", ["-Wl,-Bsymbolic"]));

/** The environment in which a program loads the stand-ins in place of NVIDIA's libraries. */
export async function standInFor(cudart: string) {
  const driver = await standInDriver();
  const runtime = await buildLibrary("runtime", cudart, ["-Wl,--default-symver"]);
  const cublas = await buildLibrary("cublas", basename(runtime).replace("cudart", "cublas"), [driver]);
  const folders = [driver, runtime, cublas].map(dirname);
  // NVIDIA's Sanitizer API needs NVIDIA's driver.
  return { LD_LIBRARY_PATH: [...folders, process.env.LD_LIBRARY_PATH].filter(Boolean).join(":"), CUSAN_OBSERVER: "" };
}

export const standInEnv = once(async () => standInFor(basename((await toolkit()).cudart)));

/** The same, with the observer that knows the accesses of a few kernels. */
export const observingEnv = once(async () => {
  const native = join(packageRoot(), "native");
  const headers = filesIn(join(native, "runtime", "observer"), /\.h$/);
  const observer = await buildLibrary(
    "observer",
    "libCusanObserver.so",
    ["-I", native, await standInDriver()],
    headers,
  );
  return { ...(await standInEnv()), CUSAN_OBSERVER: observer };
});
