import { remembering } from "@/core/base/remember";
import { ask } from "@/agent/shared/programs";

/** What an installed compute-sanitizer is, and takes. */
export interface Release {
  version: string | undefined;
  /** Whether it is this release or a later one. */
  isFrom(year: number, number: number): boolean;
  knows(flag: string): boolean;
  /** How to ask for XML: 2023.1 wants `--xml yes`, and 2025.2 would take the `yes` for the program. */
  xmlSwitch: string[];
}

/** From this year on, a release has every flag that the agent adds. Older ones are asked. */
const COMPLETE_SINCE = 2025;

/** Every launch asks. */
export const identifyRelease = remembering(askRelease);

async function askRelease(program: string): Promise<Release> {
  const version = /Version (\d[\d.]*)/i.exec((await ask(program, ["--version"])) ?? "")?.[1];
  const help = (parseInt(version ?? "") < COMPLETE_SINCE && (await ask(program, ["--help"]))) || "";
  const listed = new Set(help.match(/(?<=^ {2})--[\w-]+/gm));
  const [ownYear = 0, ownNumber = 0] = version?.split(".").map(Number) ?? [];
  return {
    version,
    isFrom: (year, number) => ownYear > year || (ownYear === year && ownNumber >= number),
    knows: (flag) => listed.size === 0 || listed.has(flag),
    xmlSwitch: /^ {2}--xml arg/m.test(help) ? ["--xml", "yes"] : ["--xml"],
  };
}
