import { route, type Route } from "@/app/_server/entry/route";
import { originOf } from "@/app/_server/platform/http/urls";
import { openApiDocument } from "@/app/_server/entry/openapi/document";

export const GET: Route = route("member", ({ headers }) =>
  Promise.resolve(Response.json(openApiDocument(originOf(headers)))),
);
