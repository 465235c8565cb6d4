import { verdictOf } from "@/core/runs/verdict";
import { slugSchema } from "@/core/schema/upload";
import { type Board, findBoard, NO_BOARD } from "@/agent/delivery/board";
import { recoverCheckpoints } from "@/agent/delivery/checkpoint";
import { send } from "@/agent/delivery/send";
import {
  load,
  oldestFirst,
  type Parcel,
  readdress,
  release,
  spoolDirectory,
  spoolFilesAt,
  unpack,
  type DeliveryOptions,
} from "@/agent/delivery/spool";
import { causeOf, EXIT, hasCode, UsageError } from "@/agent/shared/exit";
import { plural, printable, tell } from "@/agent/shared/terminal";

export interface UploadOptions extends DeliveryOptions {
  /** In place of the project that each result names. */
  project?: string;
}

type Progress = "sent" | "taken" | "kept" | "unreachable";

/** Drains spools. Two at once need no lock: the board counts an id once, and a file that is gone was sent. */
export async function upload(paths: string[], options: UploadOptions): Promise<number> {
  const problem = options.project && slugSchema.safeParse(options.project).error?.issues[0];
  if (problem) throw new UsageError(`--project: ${problem.message}`);
  const checkpoints: string[] = [];
  for (const folder of paths.length > 0 ? paths : [spoolDirectory(options)]) {
    const { alive, unconverted } = await recoverCheckpoints(folder);
    for (const file of alive) tell(`left ${file}: its agent may still be running`);
    checkpoints.push(...unconverted);
  }
  const files = oldestFirst([...checkpoints, ...(await waitingFiles(paths, options))]);
  if (files.length === 0) {
    process.stdout.write(`Nothing to upload in ${printable(paths.join(", ") || spoolDirectory(options))}.\n`);
    return EXIT.ok;
  }
  const board = await findBoard();
  if (!board) throw new UsageError(NO_BOARD);

  const counts: Record<Progress, number> = { sent: 0, taken: 0, kept: 0, unreachable: 0 };
  for (const file of files) {
    counts[await uploadFile(file, board, options)]++;
    if (counts.unreachable > 0) break;
  }
  const left = files.length - counts.sent - counts.taken;
  process.stdout.write(
    `Uploaded ${plural(counts.sent, "result")}${left > 0 ? `; ${left} not uploaded, and kept` : ""}.\n`,
  );
  return left > 0 ? EXIT.incomplete : EXIT.ok;
}

async function waitingFiles(paths: string[], options: DeliveryOptions): Promise<string[]> {
  const own = paths.length === 0;
  const lists = (own ? [spoolDirectory(options)] : paths).map((path) =>
    spoolFilesAt(path).catch((error: unknown) => {
      if (own && hasCode(error, "ENOENT")) return [];
      throw new UsageError(`cannot read ${path}: ${causeOf(error)}`);
    }),
  );
  return (await Promise.all(lists)).flat();
}

async function uploadFile(file: string, board: Board, options: UploadOptions): Promise<Progress> {
  let parcel: Parcel;
  try {
    parcel = await load(file);
    if (options.project) parcel = await readdress(parcel, options.project);
  } catch (error) {
    if (hasCode(error, "ENOENT")) return "taken";
    tell(`skipped ${file}, which is damaged or unreadable: ${causeOf(error)}`);
    return "kept";
  }
  const sending = await send(parcel, board, options.uploadTimeout);
  if ("failure" in sending) {
    tell(`not uploaded: ${file}: ${sending.failure.cause}`);
    return sending.failure.kind === "unreachable" ? "unreachable" : "kept";
  }
  await release(file);
  const { duplicate, removed, findings, runs } = sending.receipt;
  if (removed) {
    process.stdout.write(`${sending.project}: this result was removed from the board, and is not stored again\n`);
    return "sent";
  }
  const what = `${sending.project}: ${plural(findings.length, "finding")}${duplicate ? ", on the board already" : ""}`;
  const isComplete = (await unpack(parcel)).runs.map((run) => verdictOf(run).complete);
  const links = runs.map(({ url }, index) => `  ${printable(url)}${isComplete[index] ? "" : " (incomplete)"}`);
  process.stdout.write(`${[what, ...links].join("\n")}\n`);
  return "sent";
}
