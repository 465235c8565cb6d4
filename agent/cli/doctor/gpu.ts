import { countModels } from "@/core/runs/gpu-models";
import type { Node } from "@/agent/context/machine";
import { findExecutable, tryProgram } from "@/agent/shared/programs";
import { type Check, lacks, ok } from "./check";

const INSTALL =
  "Install NVIDIA's driver. In a container, ask for a GPU: docker --gpus all, or a limit for nvidia.com/gpu.";

/** With the newest CUDA that the driver runs, as major.minor. */
export async function checkDriver({ cards }: Node): Promise<{ check: Check; cuda?: string }> {
  if (!findExecutable("nvidia-smi")) return { check: lacks("driver", "failed", "nvidia-smi is not on PATH", INSTALL) };
  const { failed, stdout, stderr } = await tryProgram("nvidia-smi", []);
  if (failed) {
    const said = `${stdout}\n${stderr}`.trim().split("\n")[0] || "no answer";
    const fix = /mismatch/i.test(said) ? "The driver was upgraded while loaded: restart the node." : INSTALL;
    return { check: lacks("driver", "failed", `nvidia-smi failed: ${said}`, fix) };
  }
  const cuda = /CUDA (?:UMD )?Version\s*: *(\d+\.\d+)/.exec(stdout)?.[1];
  return { cuda, check: ok("driver", `${cards[0]?.driver ?? "loaded"}${cuda ? `, for CUDA up to ${cuda}` : ""}`) };
}

export function checkGpus({ cards, gpus }: Node): Check {
  if (cards.length === 0) {
    return lacks(
      "gpus",
      "failed",
      "none is visible",
      "Run this on a GPU node: under Slurm, srun --gpus 1 raceboard doctor.",
    );
  }
  const visible = process.env.CUDA_VISIBLE_DEVICES;
  if (gpus.length === 0) {
    const detail = `CUDA_VISIBLE_DEVICES="${visible}" names none of the node's ${cards.length}`;
    return lacks("gpus", "failed", detail, "Ask the scheduler for a GPU, or unset the variable.");
  }
  const models = gpus.map(({ id, model = "a GPU" }) => (id.startsWith("MIG-") ? `MIG instance of ${model}` : model));
  return ok("gpus", countModels(models).join(", ") + (visible ? ` (CUDA_VISIBLE_DEVICES=${visible})` : ""));
}
