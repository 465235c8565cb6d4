// Frameworks carve their arrays out of large pooled blocks, within which the tool sees no overrun and no unwritten byte.
import type { RunTool } from "@/core/vocabulary";
import type { Narrowing } from "../scope/test-filters";

export interface PoolSettings {
  /** What the agent sets, so that each array is an allocation of its own. */
  env: Record<string, string>;
  /** What the user has set that keeps a pool. */
  narrowing: Narrowing;
}

/** The value of each library's variable that gives up its pool, and the others that do as well. */
const SWITCHES = [
  { name: "XLA_PYTHON_CLIENT_ALLOCATOR", value: "platform", unpooled: /^(platform|cuda_async)$/i },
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
