// An ESLint rule: within a folder that is given an order, each child imports only those that come before it.
// So no import goes up a layer, and no two siblings import each other, directly or by way of a third.
import { dirname, join, relative, resolve } from "node:path";
import { ROOT } from "./steps.js";

/**
 * The name of the child of `folder` that holds `path`, if any does.
 * @param {string} folder
 * @param {string} path
 */
function childOf(folder, path) {
  const [name] = relative(join(ROOT, folder), path).split("/");
  return name && name !== ".." ? name.replace(/\.tsx?$/, "") : null;
}

/** @type {import("eslint").Rule.RuleModule} */
export const layers = {
  meta: {
    type: "problem",
    schema: [{ type: "object", additionalProperties: { type: "array", items: { type: "string" } } }],
    messages: {
      upward: "{{from}} may not import {{to}}, which is above it in {{folder}}. See docs/architecture.md.",
      unplaced: "Give {{name}} its place among the layers of {{folder}}, in eslint.config.js.",
    },
  },
  create(context) {
    /** @type {[string, string[]][]} */
    const orders = Object.entries(context.options[0]);
    /** @param {import("eslint").Rule.Node & { source?: { value?: unknown } | null }} node */
    function check(node) {
      const source = node.source?.value;
      if (typeof source !== "string" || !/^(\.|@\/)/.test(source)) return;
      const path = source.startsWith("@/") ? join(ROOT, source.slice(2)) : resolve(dirname(context.filename), source);
      for (const [folder, order] of orders) {
        const [from, to] = [childOf(folder, context.filename), childOf(folder, path)];
        if (from === null || to === null || from === to) continue;
        const name = [from, to].find((each) => !order.includes(each));
        if (name) context.report({ node, messageId: "unplaced", data: { name, folder } });
        else if (order.indexOf(to) > order.indexOf(from)) {
          context.report({ node, messageId: "upward", data: { from, to, folder } });
        }
      }
    }
    return { "ImportDeclaration, ImportExpression, ExportAllDeclaration, ExportNamedDeclaration": check };
  },
};
