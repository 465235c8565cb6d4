/** Numbers as tools print them. Whatever does not fit the report schema is left out. */
import type { Access, Dim3 } from "@/core/schema/report";

export function toHex(text: string | undefined): string | undefined {
  if (!text || !/^(?:0x[0-9a-f]{1,32}|\d{1,20})$/i.test(text)) return undefined;
  return `0x${BigInt.asUintN(64, BigInt(text)).toString(16)}`;
}

/** Reads "1,024" too. */
export function toCount(text: string | undefined): number | undefined {
  const count = text ? Number(text.replace(/[,.']/g, "")) : NaN;
  return Number.isSafeInteger(count) && count >= 0 ? count : undefined;
}

export function toLine(text: string | undefined): number | null {
  const line = toCount(text);
  return line && line < 2 ** 31 ? line : null;
}

/** Reads "1,0,0" or "1, 0, 0". */
export function toDim3(text: string | undefined): Dim3 | undefined {
  const [x, y, z] = text?.split(",").map((part) => toCount(part.trim())) ?? [];
  return x === undefined || y === undefined || z === undefined ? undefined : [x, y, z];
}

export function toDirection(text = ""): Access["direction"] {
  const word = text.toLowerCase();
  if (word === "atomic" || word === "read-modify-write") return "atomic";
  return word === "read" || word === "write" ? word : "unknown";
}

/** The text without the addresses, counts and ids that differ between two reports of one bug. */
export function withoutNumbers(text: string): string {
  return text.slice(0, 300).replace(/\b0x[0-9a-f]+|\b\d[\d,]*/gi, "N");
}

/** Where the path begins that ends at `end`. A progress bar may stand hard before it, and one from the root may hold spaces. */
export function startOfPath(line: string, end: number): number {
  const before = line.slice(Math.max(0, end - 4096), end);
  if (/^(?:\/|[A-Z]:\\)[^:[\]]*$/.test(before) && !/ \.{0,2}\//.test(before)) return end - before.length;
  const word = before.slice(before.lastIndexOf(" ") + 1);
  return end - word.replace(/^[^[/]*(?:\/(?:s|it))?\]/, "").length;
}
