import fc from "fast-check";
import { expect, it } from "vitest";
import { Catalog, type Row } from "@/app/_server/domains/findings/catalog/catalog";
import { orderOf } from "@/app/_server/domains/findings/list-order";

const text = fc.string({ unit: fc.constantFrom("a", "b", "é", "😀", " ", "\n"), maxLength: 12 });
const finding = fc.record({ id: fc.nat(30), title: text, count: fc.nat(3), search: text, open: fc.boolean() });
const round = fc.record({
  written: fc.array(finding, { maxLength: 20 }),
  by: fc.constantFrom("title" as const, "count" as const),
  desc: fc.boolean(),
  onlyOpen: fc.boolean(),
  parts: fc.array(fc.string({ unit: fc.constantFrom("a", "b", "é", "😀"), minLength: 1, maxLength: 2 }), {
    maxLength: 2,
  }),
  skip: fc.nat(5),
});

const rowOf = ({ id, title, count, search, open }): Row => {
  return [id, title, "", 0, count, 1, 0, 0, search, JSON.stringify({ status: open ? "open" : "fixed" })];
};

it("lists what filtering and sorting all findings anew would, however they are added and changed", () => {
  const agrees = fc.property(fc.array(round, { maxLength: 8 }), (rounds) => {
    const [catalog, all] = [new Catalog(), new Map()];
    for (const { written, by, desc, onlyOpen, parts, skip } of rounds) {
      for (const each of written) catalog.put(rowOf(each));
      for (const each of written) all.set(each.id, each);
      const expected = [...all.values()]
        .filter(({ open, search }) => (open || !onlyOpen) && parts.every((part) => search.includes(part)))
        .sort((a, b) => (desc ? -1 : 1) * (a[by] < b[by] ? -1 : a[by] > b[by] ? 1 : a.id - b.id))
        .map(({ id }) => id);

      const selection = { groups: ({ status }) => status === "open" || !onlyOpen, exceptions: new Map(), parts };
      const order = orderOf([{ id: by, desc }]);
      const { items, total } = catalog.list(selection, { order, skip, take: 3 });
      const rest = items[2] ? catalog.list(selection, { order, after: items[2], skip: 0, take: 99 }).items : [];
      expect([total, [...items, ...rest].map(({ id }) => id)]).toEqual([expected.length, expected.slice(skip)]);
    }
  });
  fc.assert(agrees, { seed: 1, numRuns: 300 });
});
