import { readdir, readFile, rm, stat } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import { z } from "zod";
import { slugSchema, type Upload } from "@/core/schema/upload";
import { causeOf } from "../shared/exit";
import { writeWhole } from "../shared/files";
import { stateDirectory } from "../shared/paths";
import { tell } from "../shared/terminal";
import { replay } from "./journal";

export interface DeliveryOptions {
  spool?: string;
  /** In milliseconds. */
  uploadTimeout: number;
}

/** An upload as it lies in the spool and travels to the board: gzipped JSON. */
export interface Parcel {
  id: string;
  project: string;
  tokenMark?: string;
  body: Buffer<ArrayBuffer>;
}

const EXTENSION = ".json.gz";
export const CHECKPOINT_EXTENSION = `${EXTENSION}.checkpoint`;

/** All that sending needs. The rest is the board's to judge, so an old agent can forward a newer one's files. */
const addressSchema = z.object({ id: z.uuid(), project: slugSchema, tokenMark: z.string().optional() });

export function spoolDirectory({ spool }: DeliveryOptions): string {
  return resolve(spool || join(stateDirectory(), "spool"));
}

export async function pack(upload: Upload): Promise<Parcel> {
  const { id, project, tokenMark } = upload;
  return { id, project, tokenMark, body: await promisify(gzip)(JSON.stringify(upload)) };
}

export async function unpack({ body }: Parcel): Promise<Upload> {
  return JSON.parse((await promisify(gunzip)(body)).toString()) as Upload;
}

/** The same result, for another project. */
export async function readdress(parcel: Parcel, project: string): Promise<Parcel> {
  if (project === parcel.project) return { ...parcel, tokenMark: undefined };
  return { ...(await pack({ ...(await unpack(parcel)), project })), tokenMark: undefined };
}

export const timeStamp = (): string => new Date().toISOString().replace(/[-:.]/g, "");

/** The file's name starts with the time, which copies keep. */
export async function store(parcel: Parcel, directory: string, time = timeStamp()): Promise<string> {
  const file = join(directory, `${time}-${parcel.id}${EXTENSION}`);
  await writeWhole(file, parcel.body);
  return file;
}

/** Removes a file that the board has acknowledged. One that stays, as on a read-only disk, only counts once anyway. */
export async function release(file: string): Promise<void> {
  await rm(file, { force: true }).catch((error: unknown) => tell(`uploaded, but not removed: ${causeOf(error)}`));
}

export async function load(path: string): Promise<Parcel> {
  const body = await readFile(path);
  if (path.endsWith(CHECKPOINT_EXTENSION)) return pack(replay(body));
  const address = addressSchema.safeParse(JSON.parse((await promisify(gunzip)(body)).toString()));
  if (!address.success) throw new Error("it is not a Raceboard upload");
  return { ...address.data, body };
}

/** The spool files at a path, which is one such file or a folder with them at any depth. */
export async function spoolFilesAt(path: string): Promise<string[]> {
  if (!(await stat(path)).isDirectory()) return [resolve(path)];
  const names = await readdir(path, { recursive: true });
  return names
    .filter((name) => name.endsWith(EXTENSION) && !basename(name).startsWith("."))
    .map((name) => resolve(path, name));
}

export function oldestFirst(files: string[]): string[] {
  return [...new Set(files)].sort((a, b) => (basename(a) < basename(b) ? -1 : 1));
}
