import js from "@eslint/js";
import next from "@next/eslint-plugin-next";
import reactHooks from "eslint-plugin-react-hooks";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import ts from "typescript-eslint";

const forbidImports = (files, ...group) => ({
  files: [files],
  rules: { "no-restricted-imports": ["error", { patterns: [{ group, message: "See docs/architecture.md." }] }] },
});

export default defineConfig(
  globalIgnores([
    ".*/",
    "dist",
    "build",
    "install",
    "next-env.d.ts",
    "app/_server/platform/db/generated",
    "test/fixtures",
  ]),
  { languageOptions: { globals: globals.node } },
  js.configs.recommended,
  ts.configs.recommended,
  {
    files: ["{core,agent,app}/**/*.{ts,tsx}"],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { "@typescript-eslint/explicit-module-boundary-types": "error" },
  },
  {
    files: ["app/**/*.{ts,tsx}"],
    extends: [next.configs["core-web-vitals"], reactHooks.configs.flat.recommended],
  },
  forbidImports("core/**", "**/agent/**", "**/app/**", "@prisma/*", "react", "next", "next/*"),
  forbidImports("agent/**", "**/app/**"),
  forbidImports("app/**", "**/agent/**"),
);
