import type { NextRequest } from "next/server";
import { permit } from "../auth/permit";
import type { Principal } from "../auth/principal";
import { requirePrincipal } from "../auth/request";
import type { BoardNeed, ProjectNeed } from "../auth/roles";
import { log } from "../telemetry/log";
import { Refusal } from "./refusal";

export type Route<Params = object> = (request: NextRequest, context: { params: Promise<Params> }) => Promise<Response>;

/** A route for those who meet `need`. A project's need is checked in the project that `[slug]` names. */
export function route<Params extends object = object>(
  need: NoInfer<Params> extends { slug: string } ? ProjectNeed | "owner" : BoardNeed,
  handle: (request: NextRequest, params: Params, principal: Principal) => Promise<Response>,
): Route<Params> {
  return openRoute(async (request, params) => {
    const principal = await requirePrincipal(request);
    await permit(principal, need, (params as { slug?: string } | undefined)?.slug);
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
      if (!request.signal.aborted) log.error({ err: error }, "a request failed");
      return errorResponse({ status: 500, code: "internal", message: "the board failed; its log has the cause" });
    }
  };
}

function errorResponse({ status, code, message }: { status: number; code: string; message: string }): Response {
  const headers = status === 401 ? { "www-authenticate": "Bearer" } : undefined;
  return Response.json({ error: { code, message } }, { status, headers });
}
