import { expect, test } from "vitest";
import { demangle } from "@/agent/context/demangle";
import { describeWith } from "@/test/support/needs";

const reference = (n: number) => `S${n.toString(36).toUpperCase()}_`;
const frameOf = (name: string) => ({ function: name, file: null, line: null });

describeWith(["g++"], "with the addon", () => {
  test("a name that doubles 60 times stays mangled, and the others are made readable", () => {
    const doubling = Array.from({ length: 60 }, (_, i) => `S0_I${reference(i + 1)}${reference(i + 1)}E`);
    const bomb = `_Z1f1A1BIS_S_E${doubling.join("")}`;
    const frames = [`_Z1g1A${"S_".repeat(30)}`, bomb, "_Z1hi", "main"].map(frameOf);
    demangle(frames);
    expect(frames.map((frame) => frame.function)).toEqual([`g(A${", A".repeat(30)})`, bomb, "h(int)", "main"]);
  });
});
