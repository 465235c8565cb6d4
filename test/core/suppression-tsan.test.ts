import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, expect, test } from "vitest";
import { exportRules, importRules } from "@/core/suppressions/formats";
import { suppressorOf } from "@/core/suppressions/matcher";
import { describeWith } from "../support/needs";
import { read } from "./logs";

// TSan can miss two accesses that come at once. A relaxed flag keeps them apart, and orders nothing.
const LIBRARY = `#include <pthread.h>
  long ticks, ticked;
  namespace stats { void* tick(void*) { ++ticks; __atomic_store_n(&ticked, 1, __ATOMIC_RELAXED); return nullptr; } }
  pthread_t spawn() { pthread_t t; pthread_create(&t, nullptr, stats::tick, nullptr); return t; }
  void race() {
    pthread_t t = spawn();
    while (!__atomic_load_n(&ticked, __ATOMIC_RELAXED)) {}
    stats::tick(nullptr);
    pthread_join(t, nullptr);
  }`;
const PROGRAM = `#include <pthread.h>
  #include <unistd.h>
  void race();
  pthread_mutex_t a = PTHREAD_MUTEX_INITIALIZER, b = a, idle = a;
  void both(pthread_mutex_t* x, pthread_mutex_t* y) {
    pthread_mutex_lock(x); pthread_mutex_lock(y); pthread_mutex_unlock(y); pthread_mutex_unlock(x);
  }
  void forth() { both(&a, &b); }
  void back() { both(&b, &a); }
  void misuse() { pthread_mutex_unlock(&idle); }
  int main() { race(); forth(); back(); misuse(); }`;

const ENTRIES = [
  ..."*ticks.c* libticks ^libticks /libticks.so$ tick ^tick ^stats::tick tick$ stats*void ti?k".split(" "),
  ..."^ticks$ spawn ^main$ forth ^*s.cpp$ c$".split(" "),
]
  .map((pattern) => `race:${pattern}`)
  .concat("race_top:tick", "race_top:main", "deadlock:forth", "deadlock:back", "deadlock:misuse", "deadlock:tick")
  .concat("mutex:misuse", "mutex:^idle$", "mutex:both", "thread:misuse", "signal:main");

describeWith(["g++"], "the real TSan", () => {
  const cwd = mkdtempSync(join(tmpdir(), "raceboard-tsan-"));
  afterAll(() => rmSync(cwd, { recursive: true }));
  beforeAll(async () => {
    writeFileSync(join(cwd, "ticks.cpp"), LIBRARY);
    writeFileSync(join(cwd, "program.cpp"), PROGRAM);
    await execa({ cwd })`g++ -g -fsanitize=thread -shared -fPIC ticks.cpp -o libticks.so`;
    await execa({ cwd })`g++ -g -fsanitize=thread program.cpp -L. -lticks -Wl,-rpath,${cwd}`;
  });

  async function bugsUnder(suppressions: string) {
    writeFileSync(join(cwd, "tsan.supp"), suppressions);
    const env = { TSAN_OPTIONS: "suppressions=tsan.supp" };
    return (await read((await execa({ cwd, env, reject: false })`./a.out`).stderr)).bugs;
  }
  const kindsOf = (bugs) => bugs.map(({ report }) => report.kind);

  test("silences what an imported entry suppresses, and no more", async () => {
    const all = await bugsUnder("");
    expect(kindsOf(all)).toEqual(["host-race", "lock-order", "thread-error"]);
    for (const entry of ENTRIES) {
      const { rules } = importRules(entry);
      const left = all.filter((bug) => !suppressorOf(rules, { ...bug, snippets: [] }));
      expect.soft(kindsOf(left), entry).toEqual(kindsOf(await bugsUnder(`${entry}\n`)));
    }
  });

  test("gets its file back, entry for entry", async () => {
    const { text } = exportRules("tsan", importRules(ENTRIES.join("\n")).rules, []);
    expect(text.split("\n").filter((line) => /^\w/.test(line))).toEqual(ENTRIES);
    expect(await bugsUnder(text)).toEqual([]);
  });

  test.each([
    [{ function: "tick" }, false],
    [{ function: "stats::*" }, false],
    [{ file: "ticks.cpp" }, false],
    [{ function: "tic" }, true],
    [{ file: "s.cpp" }, true],
  ])("under the exported rule %j still reports the race: %s", async (selector, warns) => {
    const { text } = exportRules("tsan", [{ reason: "Known", ...selector }], []);
    expect(kindsOf(await bugsUnder(text)).includes("host-race")).toBe(warns);
  });
});
