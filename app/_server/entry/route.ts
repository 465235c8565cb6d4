import type { NextRequest } from "next/server";
import { permit } from "@/app/_server/domains/auth/permit";
import type { Principal } from "@/app/_server/domains/auth/principal";
import { bearerOf, requirePrincipal } from "@/app/_server/domains/auth/request";
import type { Need, ProjectNeed } from "@/app/_server/domains/auth/roles";
import { requireProject } from "@/app/_server/domains/projects";
import type { Project } from "@/app/_server/platform/db";
import { type Outage, outageOf } from "@/app/_server/platform/db/outage";
import { withOrigin } from "@/app/_server/platform/http/urls";
import { log } from "@/app/_server/platform/telemetry/log";
import { checkAfterBody, readJson } from "@/app/_server/platform/http/body";
import { limitRate } from "@/app/_server/platform/http/rate";
import { Refusal } from "@/app/_server/platform/http/refusal";

export type Route = (request: NextRequest, context: { params: Promise<object> }) => Promise<Response>;

/** The path's `[slug]` and `[id]`, where it has them. */
type Params = Record<"slug" | "id", string>;

interface Call extends Params {
  request: NextRequest;
  by: Principal;
  /** Reads the request's JSON. */
  body: () => Promise<unknown>;
  /** Gives a `url` that is a path the board's address. */
  linked: <T extends { url: string }>(item: T) => T;
}

/** What it gives is answered as JSON, unless it is a `Response`: a list as `{ items }`, and nothing as `{}`. */
type Handler<Given> = (call: Given) => Promise<object | void> | object;

const FAILURES: Record<Outage | "internal", Failure> = {
  internal: { status: 500, code: "internal", message: "the board failed; its log has the cause" },
  unreachable: { status: 503, code: "unavailable", message: "the database does not answer", retryAfterSeconds: 1 },
  "disk-full": { status: 507, code: "disk-full", message: "the board's disk is full, and nothing more can be stored" },
};

/** A route for those who meet `need`. A project's need is checked in the project that `[slug]` names. */
export function route(need: Need, handle: Handler<Call>): Route {
  return openRoute(async (request, params) => {
    const admit = async (): Promise<Principal> => {
      const asking = await requirePrincipal(request);
      await permit(asking, need, params.slug);
      return asking;
    };
    const principal = await admit();
    limitRate(request, principal.userId ?? bearerOf(request.headers) ?? principal.name);
    // A body can take an hour to arrive, and its sender may have lost their rights by then.
    checkAfterBody(request, admit);
    const linked: Call["linked"] = (item) => withOrigin(request.headers, item);
    const answer = await handle({ ...params, request, by: principal, body: () => readJson(request), linked });
    if (answer instanceof Response) return answer;
    return Response.json(Array.isArray(answer) ? { items: answer } : (answer ?? {}));
  });
}

/** The same, in a project that has to exist. */
export function projectRoute(need: ProjectNeed, handle: Handler<Call & { project: Project }>): Route {
  return route(need, async (call) => handle({ ...call, project: await requireProject(call.slug) }));
}

export const created = (value: object): Response => Response.json(value, { status: 201 });

/** A route that anyone may call. Whatever it throws is answered as `apiErrorSchema` says. */
export function openRoute(handle: (request: NextRequest, params: Params) => Promise<Response>): Route {
  return async (request, { params }) => {
    try {
      return await handle(request, { ...(await params) } as Params);
    } catch (error) {
      if (error instanceof Refusal) return errorResponse(error);
      const failure = FAILURES[outageOf(error) ?? "internal"];
      if (!request.signal.aborted) log[failure.status === 503 ? "warn" : "error"]({ err: error }, "a request failed");
      return errorResponse(failure);
    }
  };
}

type Failure = { status: number; message: string; retryAfterSeconds?: number; code: string };

function errorResponse({ status, code, message, retryAfterSeconds }: Failure): Response {
  const headers = new Headers(status === 401 ? { "www-authenticate": "Bearer" } : {});
  if (retryAfterSeconds) headers.set("retry-after", String(retryAfterSeconds));
  return Response.json({ error: { code, message } }, { status, headers });
}
