import js from "@eslint/js";
import next from "@next/eslint-plugin-next";
import reactHooks from "eslint-plugin-react-hooks";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import ts from "typescript-eslint";
import { layers } from "./scripts/eslint-layers.js";

/** What each folder holds, from the bottom up. `*` stands for its files that are not named. */
const LAYERS = {
  core: [
    ...["base", "schema", "text", "runs", "suites", "identity", "readers", "evidence", "suppressions", "debugger"],
    ...["check", "exports"],
  ],
  "core/readers": ["common", "frameworks", "guests", "compute-sanitizer", "thread-sanitizer", "read-log"],
  agent: ["shared", "context", "delivery", "run", "cli"],
  "agent/shared": ["*", "secrets", "process"],
  "agent/run": ["scope", "cusan", "runners", "suites", "*", "fleet"],
  "agent/cli": ["built-board", "finding-ref", "doctor", "commands", "*"],
  app: [
    "_server",
    "_styles",
    "actions",
    "_components",
    "account",
    "admin",
    "api",
    "invitation",
    "p",
    "reset",
    "sign-in",
    "*",
  ],
  "app/_components": [
    ...["*", "ui", "labels", "access", "list", "exports", "suppressions", "triage", "runs", "findings", "report"],
    ...["status", "debugger", "import", "nodes", "overview", "settings", "shell"],
  ],
  "app/_server": ["platform", "domains", "reactions", "entry"],
  "app/_server/platform": ["pace", "turns", "secrets", "runtime", "telemetry", "db", "http", "deliveries"],
  "app/_server/domains": [
    ...["news", "projects", "auth", "suppressions", "runs", "nodes", "findings", "status", "ingest", "review"],
    ...["regroup", "manage", "overview", "retention", "debugger"],
  ],
  "app/_server/reactions": ["forge", "webhooks", "exports"],
  "app/_server/entry": ["route", "forms", "openapi", "backup", "start"],
};

const forbidImports = (files, ...group) => ({
  files: [files],
  rules: { "no-restricted-imports": ["error", { patterns: [{ group, message: "See CONTRIBUTING.md." }] }] },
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
  {
    files: ["{core,agent,app}/**/*.{ts,tsx}"],
    plugins: { raceboard: { rules: { layers } } },
    rules: { "raceboard/layers": ["error", LAYERS] },
  },
  forbidImports("core/**", "**/agent/**", "**/app/**", "@prisma/*", "react", "next", "next/*"),
  forbidImports("agent/**", "**/app/**"),
  forbidImports("app/**", "**/agent/**"),
);
