import { deviceIds, type Gpu, isNamedBy } from "@/agent/context/gpus";
import type { Rank } from "@/agent/context/ranks";
import type { Variables } from "@/agent/shared/programs";
import type { ListedTarget } from "./listed-target";
import type { ListOptions } from "../options";

/** Ranks on one node that all see its GPUs take some each. Those that Slurm has bound see only their own already. */
export function shareOf(gpus: Gpu[], rank: Rank | undefined, env: NodeJS.ProcessEnv = process.env): Gpu[] {
  const isBound = env.SLURM_GPUS_PER_TASK || env.SLURM_GPU_BIND || env.SLURM_TRES_BIND?.includes("gpu");
  if (!rank || isBound) return gpus;
  const parts = Math.min(rank.local.count, gpus.length);
  return gpus.filter((_, i) => i % parts === rank.local.index % parts);
}

/** What keeps a program to these GPUs. CUDA would otherwise number them fastest first, unlike nvidia-smi and Slurm. */
export function variablesFor(gpus: Gpu[]): Variables {
  if (gpus.length === 0) return {};
  return { CUDA_VISIBLE_DEVICES: gpus.map(({ id }) => id).join(","), CUDA_DEVICE_ORDER: "PCI_BUS_ID" };
}

/** Hands out a node's GPUs. With none known it still counts the jobs, as if there were one. */
export class GpuPool {
  private readonly loads: Map<Gpu, number>;
  private readonly jobsPerGpu: number;
  private jobs = 0;

  constructor(
    readonly gpus: Gpu[],
    private readonly options: Pick<ListOptions, "jobsPerGpu" | "gpusPerTarget">,
  ) {
    this.loads = new Map(gpus.map((gpu) => [gpu, 0]));
    this.jobsPerGpu = options.jobsPerGpu ?? 1;
  }

  get isFull(): boolean {
    return this.jobs >= this.jobsPerGpu * Math.max(1, this.gpus.length);
  }

  /** Undefined while those that the target needs are busy. It never gets more than there are. */
  take(target: ListedTarget): Gpu[] | undefined {
    const loadOf = (gpu: Gpu): number => this.loads.get(gpu) ?? 0;
    const ids = target.env?.CUDA_VISIBLE_DEVICES === undefined ? undefined : deviceIds(target.env.CUDA_VISIBLE_DEVICES);
    const named = ids?.flatMap((id) => this.gpus.find((gpu) => isNamedBy(gpu, id)) ?? []);
    const wanted = ids?.length ?? target.gpus ?? (target.serial ? Infinity : (this.options.gpusPerTarget ?? 1));
    // A target that names GPUs outside the grant gets as many inside it.
    const taken =
      named?.length === wanted ? named : this.gpus.toSorted((a, b) => loadOf(a) - loadOf(b)).slice(0, wanted);
    if (taken.some((gpu) => loadOf(gpu) >= this.jobsPerGpu)) return undefined;
    this.count(taken, 1);
    return taken;
  }

  release(gpus: Gpu[]): void {
    this.count(gpus, -1);
  }

  private count(gpus: Gpu[], change: number): void {
    this.jobs += change;
    for (const gpu of gpus) this.loads.set(gpu, (this.loads.get(gpu) ?? 0) + change);
  }
}
