import type { NextRequest } from "next/server";
import { permit } from "@/app/_server/domains/auth/permit";
import type { Principal } from "@/app/_server/domains/auth/principal";
import { bearerOf, requirePrincipal } from "@/app/_server/domains/auth/request";
import type { BoardNeed, ProjectNeed } from "@/app/_server/domains/auth/roles";
import { type Outage, outageOf } from "@/app/_server/platform/db/outage";
import { log } from "@/app/_server/platform/telemetry/log";
import { checkAfterBody } from "@/app/_server/platform/http/body";
import { limitRate } from "@/app/_server/platform/http/rate";
import { Refusal } from "@/app/_server/platform/http/refusal";

export type Route<Params = object> = (request: NextRequest, context: { params: Promise<Params> }) => Promise<Response>;

const FAILURES: Record<Outage | "internal", Failure> = {
  internal: { status: 500, code: "internal", message: "the board failed; its log has the cause" },
  unreachable: { status: 503, code: "unavailable", message: "the database does not answer", retryAfterSeconds: 1 },
  "disk-full": { status: 507, code: "disk-full", message: "the board's disk is full, and nothing more can be stored" },
};

/** A route for those who meet `need`. A project's need is checked in the project that `[slug]` names. */
export function route<Params extends object = object>(
  need: NoInfer<Params> extends { slug: string } ? ProjectNeed | "owner" : BoardNeed,
  handle: (request: NextRequest, params: Params, principal: Principal) => Promise<Response>,
): Route<Params> {
  return openRoute(async (request, params) => {
    const admit = async (): Promise<Principal> => {
      const asking = await requirePrincipal(request);
      await permit(asking, need, (params as { slug?: string } | undefined)?.slug);
      return asking;
    };
    const principal = await admit();
    limitRate(request, principal.userId ?? bearerOf(request.headers) ?? principal.name);
    // A body can take an hour to arrive, and its sender may have lost their rights by then.
    checkAfterBody(request, admit);
    return handle(request, params, principal);
  });
}

/** A route that anyone may call. Whatever it throws is answered as `apiErrorSchema` says. */
export function openRoute<Params = object>(
  handle: (request: NextRequest, params: Params) => Promise<Response>,
): Route<Params> {
  return async (request, { params }) => {
    try {
      return await handle(request, await params);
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
