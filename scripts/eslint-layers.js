// An ESLint rule: within a folder that is given an order, each child imports only those that come before it, and a
// folder has to be given one as soon as one of its folders imports another. So no import goes up a layer, and no two
// sibling folders import each other at any depth, directly or by way of a third. Imports of types count too.
import { statSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { ROOT } from "./steps.js";

/**
 * Where two paths part: the folder that holds both, and its child on the way to each.
 * @param {string[]} paths
 */
function forkOf(...paths) {
  const [from = [], to = []] = paths.map((path) => relative(ROOT, path).split("/"));
  const depth = from.findIndex((name, i) => name !== to[i]);
  const folder = from.slice(0, depth).join("/");
  // An import that ends at the fork names the folder's index.
  const children = [from, to].map(({ [depth]: name = "index", length }) => ({
    name: name.replace(/\.tsx?$/, ""),
    isFolder: length > depth + 1 || statSync(join(ROOT, folder, name), { throwIfNoEntry: false })?.isDirectory(),
  }));
  return { folder, children };
}

/** @type {import("eslint").Rule.RuleModule} */
export const layers = {
  meta: {
    type: "problem",
    schema: [{ type: "object", additionalProperties: { type: "array", items: { type: "string" } } }],
    messages: {
      upward: "{{from}} may not import {{to}}, which is above it in {{folder}}. See LAYERS in eslint.config.js.",
      unplaced: "Give {{name}} its place among the layers of {{folder}}, in eslint.config.js.",
    },
  },
  create(context) {
    /** @type {Record<string, string[]>} */
    const orders = context.options[0];
    /** @param {import("eslint").Rule.Node & { source?: { value?: unknown } | null }} node */
    function check(node) {
      const source = node.source?.value;
      if (typeof source !== "string" || !/^(\.|@\/)/.test(source)) return;
      const path = source.startsWith("@/") ? join(ROOT, source.slice(2)) : resolve(dirname(context.filename), source);
      const { folder, children } = forkOf(context.filename, path);
      const isLayered = Object.keys(orders).some((root) => `${folder}/`.startsWith(`${root}/`));
      const order = orders[folder] ?? (isLayered && children.every(({ isFolder }) => isFolder) ? [] : null);
      if (!order) return;
      const places = children.map(({ name, isFolder }) => order.indexOf(isFolder || order.includes(name) ? name : "*"));
      const [from, to] = children.map(({ name }) => name);
      const name = [from, to][places.indexOf(-1)];
      if (name) context.report({ node, messageId: "unplaced", data: { name, folder } });
      else if (Number(places[1]) > Number(places[0])) {
        context.report({ node, messageId: "upward", data: { from, to, folder } });
      }
    }
    return { "ImportDeclaration, ImportExpression, ExportAllDeclaration, ExportNamedDeclaration, TSImportType": check };
  },
};
