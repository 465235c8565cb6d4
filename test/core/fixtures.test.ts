import { describe, expect, test } from "vitest";
import { sentenceOf } from "@/core/identity/describe";
import { readLog } from "@/core/readers/read-log";
import { siteSchema } from "@/core/schema/report";
import { fixture, LABELLED, place, read } from "./logs";

describe.each(LABELLED)("$name", ({ name, expected }) => {
  test("reads as labelled", async () => {
    const { outcome, reports, bugs } = await read(fixture(name));
    expect(outcome).toBe(expected.outcome);
    if (expected.reports) {
      expect(reports.map(({ tool }) => tool)).toEqual(expected.reports.map(({ tool }) => tool));
      expected.reports.forEach(({ frame }, i) => {
        expect(reports[i].kind).not.toBe("unknown");
        if (frame) expect(reports[i].stacks.flatMap(({ frames }) => frames.map(place))).toContain(frame);
      });
    }
    if (expected.kind) expect(reports[0].kind).toBe(expected.kind);
    if (expected.titleLacks) expect(bugs[0].title).not.toContain(expected.titleLacks);
    if (expected.test) expect(bugs[0].sites[0].tests).toEqual([expected.test]);
    if (expected.findings) {
      expect(bugs.map(({ location, count, title }) => ({ at: place(location), count, title }))).toMatchObject(
        expected.findings,
      );
    }
  });

  test("gives valid sites, the same whether or not repeats are parsed", async () => {
    const { sites } = await read(fixture(name));
    expect((await readLog([Buffer.from(fixture(name))])).sites).toEqual(sites);
    for (const site of sites) {
      expect(siteSchema.parse(site)).toEqual(site);
      // UBSan's own words may speak of a null pointer.
      const quoted = site.report.tool === "ubsan" ? site.report.message : "";
      expect(sentenceOf(site.report).replace(quoted, "")).not.toMatch(/undefined|null|NaN| {2}/);
    }
  });
});
