import { bearerOf } from "@/app/_server/domains/auth/request";
import { hashSecret } from "@/app/_server/platform/secrets";
import { route, type Route } from "@/app/_server/entry/route";
import { getRuntime } from "@/app/_server/platform/runtime";

async function scrape(): Promise<Response> {
  const headers = { "content-type": "text/plain; version=0.0.4; charset=utf-8" };
  return new Response(await getRuntime().metrics.read(), { headers });
}

const forOwner = route("owner", scrape);

/** The metrics token is no principal, so it opens nothing else. */
export const GET: Route = (request, context) => {
  const token = bearerOf(request.headers);
  return token && hashSecret(token) === getRuntime().metrics.tokenHash ? scrape() : forOwner(request, context);
};
