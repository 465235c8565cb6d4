// Large logs in the shapes of the recordings, and as CI systems and launchers pass them on.
import { recording } from "../core/logs";
import { FORMATS, type Format } from "./large-logs";

const FAULT =
  /^(?:========= (?:Invalid|Error: Potential).*\n(?:========= {2}.*\n)+========= \n| {2}<record>[^]*?<\/record>\n)/m;

/** The first report of a recording, at 100 PCs, and with addresses and threads that vary. */
function floodOf(name: string): Format {
  const [first] = FAULT.exec(recording(name))!;
  const report = (n: number) =>
    first
      .replace(/(?<=\+0x|<pc>0x)(?=[0-9a-f])/, `${100 + (n % 100)}`)
      .replace(/(?<=(?:to|__shared__) 0x|<address>0x)[0-9a-f]+/, (0x7f0000000000 + n * 4).toString(16))
      .replace(/(?<=hread \(|<x>)\d+/, `${n % 1024}`);
  return name.endsWith(".xml")
    ? { head: "<ComputeSanitizerOutput>\n", report, tail: () => "" }
    : { ...FORMATS.memcheck, report };
}

const changed = (format: Format, change: (report: string, n: number) => string): Format => ({
  ...format,
  report: (n) => change(format.report(n), n),
});
const prefixed = (report: string, prefix: string) => report.replace(/^(?=[^])/gm, prefix);
const stampOf = (n: number) => new Date(1.9e12 + n * 7).toISOString();
const ofRank = (report: string, rank: number) => prefixed(report, `[1,${rank}]<stdout>:`);

function mixed(report: string) {
  const [one, other] = [0, 1].map((rank) => ofRank(report, rank).split(/(?<=\n)/));
  return one.map((line, i) => line + other[i]).join("");
}

export const SHAPES: Record<string, Format> = {
  "CUB's templates": floodOf("memcheck-cub-overrun.log"),
  "Triton under Python": floodOf("memcheck-triton.log"),
  "racecheck's hazards": floodOf("racecheck-hazards.log"),
  "memcheck, CRLF": changed(FORMATS.memcheck, (report) => report.replaceAll("\n", "\r\n")),
  "memcheck, 8 tagged ranks": changed(FORMATS.memcheck, (report, n) => ofRank(report, n % 8)),
  "TSan in GitHub Actions and ctest": changed(FORMATS.tsan, (report, n) => prefixed(report, `${stampOf(n)} 61: `)),
  "TSan amid output": changed(FORMATS.tsan, (report, n) => `step ${n}: residual 1e-${n % 9}\n${report}`),
  "memcheck, ranks mixed line by line": changed(FORMATS.memcheck, mixed),
  "memcheck's XML": floodOf("memcheck-overrun.xml"),
};
