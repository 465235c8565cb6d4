import { realpathSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { hostname } from "node:os";
import { dirname, join } from "node:path";
import { z } from "zod";
import { type Machine, MAX_NODE_NAME, type NodeFacts } from "@/core/schema/upload";
import { clip } from "@/core/base/words";
import { version } from "@/package.json";
import { ask, findExecutable } from "../shared/programs";
import { type Card, type Gpu, grantedGpus, listCards } from "./gpus";

/** The host names that Docker and GitLab's runner make up. */
const CONTAINER_HOST = /^[0-9a-f]{12}$|^runner-.*-concurrent-\d+/;

const versionFileSchema = z.object({ cuda: z.object({ version: z.string() }) });

/** Finds one of the CUDA toolkit's programs on PATH, or else where toolkits are installed. */
export function findInToolkit(name: string): string | undefined {
  const { CUDA_HOME, CUDA_PATH, CUDA_ROOT, CONDA_PREFIX } = process.env;
  const nvcc = findExecutable("nvcc");
  const named = [CUDA_HOME, CUDA_PATH, CUDA_ROOT].filter(Boolean);
  // A toolkit that the user names is not passed over for another version.
  const roots = named.length > 0 ? named : [nvcc && toolkitOf(nvcc), CONDA_PREFIX, "/usr/local/cuda", "/opt/cuda"];
  return findExecutable(
    name,
    roots.flatMap((root) => (root ? [join(root, "bin"), join(root, "compute-sanitizer")] : [])),
  );
}

function toolkitOf(program: string): string {
  return dirname(dirname(realpathSync(program)));
}

/** The node as far as it will tell. */
export interface Node {
  cards: Card[];
  /** Those that this process may use. */
  gpus: Gpu[];
  toolkit: string | undefined;
}

export async function inspectNode(): Promise<Node> {
  const [cards, toolkit] = await Promise.all([listCards(), toolkitVersion()]);
  return { cards, gpus: grantedGpus(cards), toolkit };
}

/** What a run records of the node, and of the GPUs that it was given. A program uses the first unless it chooses. */
export function machineOf({ cards, toolkit }: Node, gpus: Gpu[] = []): Machine {
  // A MIG instance that nvidia-smi does not list is still a part of some GPU that it does.
  const { model, computeCapability } = (gpus[0] && (gpus[0].model ? gpus[0] : cards[0])) ?? {};
  const gpuUuid = gpus.flatMap(({ uuid }) => uuid ?? []).join(",") || undefined;
  return { host: hostname(), gpu: model, gpuUuid, computeCapability, driver: cards[0]?.driver, toolkit };
}

/** What the board's list of nodes shows. */
export function factsOf({ cards }: Node): NodeFacts {
  const gpus = cards.flatMap(({ model }) => model ?? []);
  return { name: clip(nodeName(cards), MAX_NODE_NAME), gpus, agent: version };
}

/** A container has a new host name each time. Unless it is told its node's name, its GPU stands for the node. */
function nodeName([card]: Card[]): string {
  const { RACEBOARD_NODE, KUBERNETES_SERVICE_HOST, NODE_NAME } = process.env;
  const told = RACEBOARD_NODE?.trim() || (KUBERNETES_SERVICE_HOST && NODE_NAME);
  if (told) return told;
  if (!KUBERNETES_SERVICE_HOST && !CONTAINER_HOST.test(hostname())) return hostname() || "localhost";
  return card?.uuid ? `containers on ${card.uuid.slice(0, "GPU-01234567".length)}` : "containers with no GPU";
}

/** As major.minor, which is all that both sources agree on. */
async function toolkitVersion(): Promise<string | undefined> {
  const nvcc = findInToolkit("nvcc");
  const release = nvcc && /release (\d+\.\d+)/.exec((await ask(nvcc, ["--version"])) ?? "")?.[1];
  if (release) return release;
  const sanitizer = findInToolkit("compute-sanitizer");
  if (!sanitizer) return undefined;
  try {
    const file = await readFile(join(toolkitOf(sanitizer), "version.json"), "utf8");
    return /^\d+\.\d+/.exec(versionFileSchema.parse(JSON.parse(file)).cuda.version)?.[0];
  } catch {
    return undefined;
  }
}
