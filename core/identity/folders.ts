/** Whether two logs mean one file, when all that they give is its path on the machine that built it. */
import { remembering } from "../base/remember";

/** Folders that are made for one job, and so differ for the same checkout. */
const OF_ONE_JOB =
  /^(?:(?:job|build|run|runner|agent|worker|executor|slot|task|pipeline|ci|pr|mr|checkout|workspace|slurm)[-_.@]?\d+|tmp\.?\w{6,}|.*\d{5}.*|(?=.*\d)[0-9a-f-]{7,}|.*@\d+)$/i;
/** Folders whose children each belong to one person or one job. */
const OF_MANY = /^(?:home|users|tmp|scratch|workspace)$/i;
/** The numbered slots of GitLab's, Azure's and other runners. */
const NUMBERED = /(?:^builds\/[^/]+|(?:^|\/)(?:builds|jobs|runs|_?work|ci))\/\d+$/;

/** One header is `src/../include/a.h` to one translation unit and `include/a.h` to another. */
export function partsOf(path: string): string[] {
  const parts: string[] = [];
  for (const part of path.split(/[\\/]/)) {
    if (part === "..") parts.pop();
    else if (part !== "." && part !== "") parts.push(part);
  }
  return parts;
}

interface Place {
  isAbsolute: boolean;
  folders: string[];
  /** How many of the first folders cannot be part of the checkout. */
  outside: number;
}

const placeOf = remembering((path): Place => {
  const folders = partsOf(path).slice(0, -1);
  const isAbsolute = /^(?:[a-z]:)?[\\/]/i.test(path);
  const isOutside = (folder: string, i: number): boolean =>
    OF_ONE_JOB.test(folder) || OF_MANY.test(folders[i - 1] ?? "") || NUMBERED.test(folders.slice(0, i + 1).join("/"));
  return { isAbsolute, folders, outside: isAbsolute ? folders.findLastIndex(isOutside) + 1 : 0 };
});

const endsWith = (whole: string[], end: string[]): boolean =>
  end.length <= whole.length && end.every((folder, i) => folder === whole[whole.length - end.length + i]);

/**
 * Whether two files of one name lie in different folders of the project. The checkout itself may lie anywhere:
 * `/builds/job-1/src/a.cu` is `/home/kim/solver/src/a.cu`, and `/repo/blas/a.cu` is not `/repo/fft/a.cu`.
 */
export function inOtherFolders(one: string, other: string): boolean {
  if (one === other) return false;
  const [a, b] = [placeOf(one), placeOf(other)];
  const [inA, inB] = [a.folders.slice(a.outside), b.folders.slice(b.outside)];
  if (!a.isAbsolute || !b.isAbsolute) {
    return !(!a.isAbsolute && endsWith(b.folders, inA)) && !(!b.isAbsolute && endsWith(a.folders, inB));
  }
  const rootOf = ({ folders, outside }: Place): string => folders.slice(0, outside).join("/");
  // On two machines that are laid out differently, nothing but the file's own folder can be compared.
  if (a.folders[0] !== b.folders[0]) return inA.length > 0 && inB.length > 0 && inA.at(-1) !== inB.at(-1);
  if (rootOf(a) === rootOf(b)) return inA.join("/") !== inB.join("/");
  return !endsWith(inA, inB) && !endsWith(inB, inA);
}
