import { existsSync } from "node:fs";

/** dash would drop exported functions and variables with odd names. With -p, bash reads no start-up file. */
export const shell = (): string[] => (existsSync("/bin/bash") ? ["/bin/bash", "-p"] : ["/bin/sh"]);

/** The same program, with both streams in one pipe: only that keeps the order of what it prints on them. */
export const withOneStream = (argv: string[]): string[] => [...shell(), "-c", 'exec "$@" 2>&1', "sh", ...argv];
