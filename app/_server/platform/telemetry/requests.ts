// Requests are told by their route, never by their address: a path or a query may hold a sign-in token.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import type { IncomingMessage, RequestListener } from "node:http";
import { join } from "node:path";
import { Gauge, Histogram } from "prom-client";
import { log, requestIds } from "./log";

const METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];
const ASSETS = "/_next/*";
/** Asked for every few seconds, by machines. */
const POLLED = [ASSETS, "/api/v1/health", "/api/v1/metrics", "/api/v1/projects/[slug]/activity"];
/** As nginx tells of a client that left before its answer was whole. */
const CLIENT_LEFT = 499;

const inFlight = new Gauge({ name: "raceboard_http_requests_in_flight", help: "Requests in progress." });
const durations = new Histogram({
  name: "raceboard_http_request_duration_seconds",
  help: "Requests, by how long they took.",
  labelNames: ["method", "route", "status"],
  buckets: [0.01, 0.025, 0.1, 0.25, 1, 2.5, 10, 60],
});

/** Names a path as `/p/[slug]/runs`, from a fixed set. `pages` is Next's output, or null if it compiles on demand. */
function readRoutes(pages: string | null): (path: string) => string {
  type Manifest = Record<"staticRoutes" | "dynamicRoutes", { page: string; regex: string }[]>;
  const manifest = pages ? (JSON.parse(readFileSync(join(pages, "routes-manifest.json"), "utf8")) as Manifest) : null;
  const routes = [
    { page: ASSETS, regex: "^/_next/" },
    ...(manifest ? [...manifest.staticRoutes, ...manifest.dynamicRoutes] : []),
  ].map(({ page, regex }) => ({ page, pattern: new RegExp(regex) }));
  return (path) => routes.find(({ pattern }) => pattern.test(path))?.page ?? "other";
}

/** Gives each request an id, a line in the log and a place in the metrics. */
export function observeRequests(handler: RequestListener, pages: string | null): RequestListener {
  const routeOf = readRoutes(pages);
  return (request, response) => {
    const started = performance.now();
    const requestId = idOf(request);
    const path = request.url?.split("?")[0] ?? "";
    const method = METHODS.find((known) => known === request.method) ?? "other";
    const route = routeOf(path);
    response.setHeader("x-request-id", requestId);
    inFlight.inc();
    response.once("close", () => {
      const ms = performance.now() - started;
      const status = response.writableFinished ? response.statusCode : CLIENT_LEFT;
      inFlight.dec();
      durations.observe({ method, route, status }, ms / 1000);
      const project = route.includes("[slug]") ? /\/(?:p|projects)\/([\w.-]{1,64})(?:\/|$)/.exec(path)?.[1] : undefined;
      const fields = { requestId, method, route, project, status, durationMs: Math.round(ms * 10) / 10 };
      log[levelOf(route, status)](fields, "request");
    });
    requestIds.run(requestId, () => handler(request, response));
  };
}

/** A proxy's own id ties the two logs together. */
function idOf({ headers }: IncomingMessage): string {
  const given = headers["x-request-id"];
  return typeof given === "string" && /^[\w.-]{1,64}$/.test(given) ? given : randomUUID();
}

function levelOf(route: string, status: number): "debug" | "info" | "warn" {
  if (status >= 500) return "warn";
  return status < 400 && POLLED.includes(route) ? "debug" : "info";
}
