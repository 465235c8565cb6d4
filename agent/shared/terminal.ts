export { plural } from "@/core/base/words";

/** Control characters, line separators, and the marks that reorder text on the screen. */
const UNSAFE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** Text from a log, a program or a server as one line that cannot drive the terminal, or a CI runner reading it. */
export function printable(text: string): string {
  return text
    .replaceAll("\t", " ")
    .replace(UNSAFE, (character) => `\\u{${character.charCodeAt(0).toString(16)}}`)
    .replaceAll("##[", "## [");
}

/** Tells the user something, apart from the command's result. */
export function tell(message: string): void {
  process.stderr.write(`raceboard: ${printable(message)}\n`);
}

/** Resolves once a stream can take more, or never will. */
export async function drained(stream: NodeJS.WriteStream): Promise<void> {
  if (!stream.writableNeedDrain) return;
  await new Promise<void>((resolve) => {
    const done = (): void => {
      stream.off("drain", done).off("close", done);
      resolve();
    };
    stream.on("drain", done).on("close", done);
  });
}
