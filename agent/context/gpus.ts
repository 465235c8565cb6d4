import { ask } from "../shared/programs";

/** What a program can be given to run on: a whole GPU, or one MIG instance of it. */
export interface Gpu {
  /** What selects it in CUDA_VISIBLE_DEVICES. */
  id: string;
  uuid?: string;
  model?: string;
  computeCapability?: string;
  driver?: string;
}

/** A GPU as nvidia-smi lists it. */
export interface Card extends Gpu {
  /** The UUIDs of its MIG instances. */
  instances: string[];
}

/** Empty where nvidia-smi is absent or fails. */
export async function listCards(): Promise<Card[]> {
  const [table = "", tree = ""] = await Promise.all([cardTable(), ask("nvidia-smi", ["-L"])]);
  const sections = tree.split(/^(?=GPU \d+:)/m);
  return (table.match(/^\d+,.*/gm) ?? []).map((row) => {
    const [id = "", uuid, model, computeCapability, driver] = row.split(",").map((cell) => cell.trim());
    const section = sections.find((text) => text.startsWith(`GPU ${id}:`));
    const instances = section?.match(/(?<=UUID: )MIG-[^)]+/g) ?? [];
    return { id, uuid, model, computeCapability: computeCapability || undefined, driver, instances };
  });
}

/** Older drivers refuse a query that names compute_cap, so theirs gets an empty cell. */
async function cardTable(): Promise<string | undefined> {
  const query = (fields: string): Promise<string | undefined> =>
    ask("nvidia-smi", [`--query-gpu=index,uuid,name,${fields}`, "--format=csv,noheader"]);
  return (await query("compute_cap,driver_version")) ?? (await query("driver_version"))?.replace(/,[^,\n]*$/gm, ",$&");
}

/** The entries of a CUDA_VISIBLE_DEVICES. CUDA stops at the first that names no device, such as -1. */
export function deviceIds(visible: string): string[] {
  const ids = visible.split(",").map((id) => id.trim());
  const end = ids.findIndex((id) => !/^(\d+|(GPU|MIG)-.+)$/.test(id));
  return [...new Set(end < 0 ? ids : ids.slice(0, end))];
}

export const isNamedBy = (gpu: Gpu, id: string): boolean => gpu.id === id || Boolean(gpu.uuid?.startsWith(id));

/** The GPUs that this process may use, in the order in which its programs would number them. */
export function grantedGpus(cards: Card[], env: NodeJS.ProcessEnv = process.env): Gpu[] {
  const visible = env.CUDA_VISIBLE_DEVICES ?? slurmGrant(cards, env);
  if (visible === undefined) return cards.flatMap(devicesOf);
  const named = deviceIds(visible).map((id) => devicesNamed(cards, id));
  const end = named.findIndex((devices) => devices.length === 0);
  return (end < 0 ? named : named.slice(0, end)).flat();
}

/** Slurm numbers a job's GPUs among the node's. Where a cgroup hides the others, all that are left are the job's. */
function slurmGrant(cards: Card[], env: NodeJS.ProcessEnv): string | undefined {
  const granted = env.SLURM_STEP_GPUS || env.SLURM_JOB_GPUS;
  return granted && deviceIds(granted).length < cards.length ? granted : undefined;
}

/** A GPU that is cut into instances runs nothing as a whole. */
function devicesOf({ instances, ...gpu }: Card): Gpu[] {
  return instances.length > 0 ? instances.map((uuid) => ({ ...gpu, id: uuid, uuid })) : [gpu];
}

function devicesNamed(cards: Card[], id: string): Gpu[] {
  const card = cards.find((each) => isNamedBy(each, id));
  if (card?.instances.length) return devicesOf(card);
  const device = card ?? cards.flatMap(devicesOf).find((each) => isNamedBy(each, id));
  if (device) return [{ ...device, id }];
  // With no word from nvidia-smi, which also hides MIG instances from some containers, the variable is believed.
  return cards.length === 0 || id.startsWith("MIG-") ? [{ id, uuid: /^\d/.test(id) ? undefined : id }] : [];
}
