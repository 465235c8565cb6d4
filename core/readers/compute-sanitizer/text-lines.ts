/** Single lines of compute-sanitizer's text: where the marker stands, and whether a line is whole. */

export const MARKER = "=========";
const [TAB, SPACE, EQUALS] = [9, 32, 61];

const DEVICE_FRAME = String.raw`(?:at |Device Frame:|and \w+ access|\w+ Thread |.{0,12}Race reported)`;

/** How whole lines end, for telling a wrapped line from one that the program's output follows. */
const WHOLE_LINES = [
  new RegExp(String.raw`^${DEVICE_FRAME}.*(?:[+:]0x[0-9a-f]+|\[0x[0-9a-f]+\]|hazards?\]|[^(]\)(?: const)?)$`),
  new RegExp(String.raw`^(?=.*:\d+$)${DEVICE_FRAME}.*[+:]0x[0-9a-f]+ in .`),
  /^(?:at|\w+ Thread \([\d, ]+\) at) 0x[0-9a-f]+ in .*:\d+:\w+$/,
  /^Host Frame:.*(?:\[0x[0-9a-f]+\](?: in \S{1,4096})?| in \S{1,4096}(?::\d+|\.so[.\d]*))$/,
  /^Program hit .* on CUDA API call to \w+\.$/,
  /^Saved host backtrace up to driver entry point at (?:error|[\w ]+ time)$/,
  /^(?:Access to|Address) 0x[0-9a-f]+(?: is (?:out of bounds|misaligned|.* (?:yet|exited|free'd)))?$/,
  /^(?:Invalid|Uninitialized _|and is|Host API| ?Unused|Potential invalid).* of size [\d,]+ bytes$/,
  /^(?:.{0,50}hazard detected .*\) :|by thread \([\d,]+\) in block \([\d,]+\))$/,
  /^RACECHECK SUMMARY: .* warnings?\)$/,
];
const CHECKED =
  /^(?:at |Device Frame|Host Frame|and |\w+ Thread|Program hit|Saved host|Access to|Address|RACECHECK|Host API|.{0,50}(?:Race reported|hazard))/;

export function isWhole(line: string): boolean {
  const text = textOf(line);
  return !CHECKED.test(text) || WHOLE_LINES.some((pattern) => pattern.test(text));
}

export const textOf = (line: string): string => line.slice(MARKER.length).trim();

/** Where the marker starts in a line, or -1. Test runners draw rules of `=` too. */
export function markerIn(text: string): number {
  let at = text.indexOf(MARKER);
  let after = at + MARKER.length;
  // The tool's line may follow a program's unfinished one, with a longer rule or a progress bar in it.
  while (at >= 0 && after < text.length && text.charCodeAt(after) !== SPACE && text.charCodeAt(after) !== TAB) {
    while (after < text.length && text.charCodeAt(after) === EQUALS) after++;
    at = text.indexOf(MARKER, after);
    after = at + MARKER.length;
  }
  if (at < 0 || after === text.length) return at;
  const last = text.charCodeAt(text.length - 1);
  if (last > SPACE && last !== EQUALS) return at;
  const trimmed = text.trimEnd();
  return trimmed.length > after && trimmed.endsWith("===") ? -1 : at;
}
