import { requirePrincipal } from "@/app/_server/domains/auth/request";
import { openRoute } from "@/app/_server/entry/route";
import type { TokenFacts } from "@/core/schema/upload";

/** For any token, an agent's too, which no role describes. */
export const GET = openRoute(async (request) => {
  const { uploadsTo = null } = await requirePrincipal(request);
  return Response.json({ project: uploadsTo } satisfies TokenFacts);
});
