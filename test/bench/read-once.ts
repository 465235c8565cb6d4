// node read-once.mjs HOW FILE: reads a log in a process of its own, and prints the time and memory that it took.
import { createReadStream } from "node:fs";
import { groupSites } from "@/core/identity/bugs";
import { readLog } from "@/core/readers/read-log";

const WAYS = {
  async split(file: string) {
    let [lines, rest] = [0, ""];
    for await (const chunk of createReadStream(file, "utf8")) {
      const pieces = (rest + chunk).split("\n");
      rest = pieces.pop()!;
      lines += pieces.length;
    }
    return { lines };
  },
  async raceboard(file: string) {
    const { sites, reportCount } = await readLog(createReadStream(file));
    return { reportCount, bugs: groupSites(sites).length };
  },
};

const [way, file] = process.argv.slice(2);
const start = performance.now();
const result = await WAYS[way](file);
const seconds = (performance.now() - start) / 1000;
console.log(JSON.stringify({ ...result, seconds, megabytes: process.resourceUsage().maxRSS / 1024 }));
