// Frameworks carve their arrays out of large pooled blocks, within which the tool sees no overrun and no unwritten byte.
import { readFile } from "node:fs/promises";
import type { RunTool } from "@/core/schema/vocabulary";
import type { Narrowing } from "../scope/test-filters";
import type { Detection } from "./runner";
import type { Output } from "@/agent/shared/process/ending";

export interface PoolSettings {
  /** What the agent sets, so that each array is an allocation of its own. */
  env: Record<string, string>;
  /** What the user has set that keeps a pool. */
  narrowing: Narrowing;
}

/** The value of each library's variable that gives up its pool, and the others that do as well. */
const SWITCHES = [
  // With "platform", newer releases round each array up to whole pages.
  { name: "XLA_PYTHON_CLIENT_ALLOCATOR", value: "cuda_async", unpooled: /^cuda_async$/i },
  { name: "GTEST_CUDF_RMM_MODE", value: "cuda", unpooled: /^(cuda|async|managed)$/ },
];

export const watchesAllocations = (tool: RunTool): boolean => tool === "memcheck" || tool === "initcheck";

export function poolSettings(tool: RunTool, environment: NodeJS.ProcessEnv): PoolSettings {
  if (!watchesAllocations(tool)) return { env: {}, narrowing: {} };
  const { env, narrowing } = pyTorchSettings(environment);
  for (const { name, value, unpooled } of SWITCHES) {
    const own = environment[name];
    if (!own) env[name] = value;
    else if (!unpooled.test(own)) narrowing[name] = own;
  }
  // It would first fill CUDA's pool with most of the GPU's memory, which the tool needs too.
  if (env.XLA_PYTHON_CLIENT_ALLOCATOR && !environment.XLA_PYTHON_CLIENT_PREALLOCATE) {
    env.XLA_PYTHON_CLIENT_PREALLOCATE = "false";
  }
  return { env, narrowing };
}

/** CUDA's own pool is one that the tool sees into. Turning PyTorch's caching off would break the capture of graphs. */
function pyTorchSettings(environment: NodeJS.ProcessEnv): PoolSettings {
  const { PYTORCH_NO_CUDA_MEMORY_CACHING: noCaching, PYTORCH_CUDA_ALLOC_CONF, PYTORCH_ALLOC_CONF } = environment;
  const options = PYTORCH_CUDA_ALLOC_CONF || PYTORCH_ALLOC_CONF || "";
  const backend = /\bbackend\s*:\s*(\w+)/.exec(options)?.[1];
  if (noCaching === "1" || backend === "cudaMallocAsync") return { env: {}, narrowing: {} };
  if (backend) return { env: {}, narrowing: { PYTORCH_CUDA_ALLOC_CONF: `backend:${backend}` } };
  if (noCaching) return { env: {}, narrowing: { PYTORCH_NO_CUDA_MEMORY_CACHING: noCaching } };
  const withBackend = [options, "backend:cudaMallocAsync"].filter(Boolean).join(",");
  return { env: { PYTORCH_CUDA_ALLOC_CONF: withBackend }, narrowing: {} };
}

/** How to run a program again that PyTorch's asynchronous allocator has failed, if `added` is what chose that. */
export async function allocatorRetry(added: Record<string, string>, output: Output): Promise<Detection["retry"]> {
  const options = added.PYTORCH_CUDA_ALLOC_CONF;
  if (options === undefined) return undefined;
  const printed = await Promise.all([readFile(output.stdout), readFile(output.stderr)]);
  const said = (words: string): boolean => printed.some((bytes) => bytes.includes(words));
  if (said("Unrecognized CachingAllocator option: backend")) {
    const note = "This PyTorch is older than 2.0, and needs PYTORCH_NO_CUDA_MEMORY_CACHING=1.";
    return { env: { PYTORCH_NO_CUDA_MEMORY_CACHING: "1" }, note };
  }
  if (!said("cudaMallocAsync does not yet support")) return undefined;
  const note = "The program needs PyTorch's own pool, which hides overruns: PYTORCH_CUDA_ALLOC_CONF=backend:native.";
  return { env: { PYTORCH_CUDA_ALLOC_CONF: options.replace(/cudaMallocAsync$/, "native") }, note };
}

/** The pools that only the program itself can turn off, by the libraries that a process has loaded. */
const LOADED_POOLS = [
  {
    library: /\/cupy\/cuda\/memory\.[\w.-]*so$/m,
    note: "CuPy's pool hides overruns inside it, unless the program calls cupy.cuda.set_allocator(None).",
  },
  {
    library: /\/librmm\.so|\/rmm\/[\w/]*memory_resource[\w/.-]*so$/m,
    note: "If the program gives RMM a pool or an arena, that hides overruns inside it. Its CUDA resources do not.",
  },
];

export function poolNotes(mappings: string): string[] {
  return LOADED_POOLS.filter(({ library }) => library.test(mappings)).map(({ note }) => note);
}
