import { RuleTester } from "eslint";
import { describe, it } from "vitest";
import { layers } from "@/scripts/eslint-layers.js";

Object.assign(RuleTester, { describe, it });

const options = [{ server: ["low", "high"], "server/low": ["leaf", "db", "http"] }];
const inFile = (filename: string, code: string) => ({ filename: `${process.cwd()}/server/${filename}`, code, options });
const refused = (filename: string, code: string, messageId = "upward") => ({
  ...inFile(filename, code),
  errors: [{ messageId }],
});

new RuleTester().run("the rule of layers", layers, {
  valid: [
    inFile("high/a.js", 'import "@/server/low/http/body"'),
    inFile("low/http/a.js", 'import "../db"; import "../leaf"; import "pg"; import "@/core/http"'),
    inFile("low/db/deep/a.js", 'import "../http"'),
  ],
  invalid: [
    refused("low/db/a.js", 'import "@/server/high/a"'),
    refused("low/db/a.js", 'export { a } from "../http/body"'),
    refused("low/db/deep/a.js", 'await import("../../http")'),
    refused("low/db/a.js", 'import "../fresh"', "unplaced"),
  ],
});
