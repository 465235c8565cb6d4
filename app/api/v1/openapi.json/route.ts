import { route, type Route } from "@/app/_server/http/route";
import { originOf } from "@/app/_server/http/urls";
import { openApiDocument } from "@/app/_server/openapi/document";

export const GET: Route = route("member", ({ headers }) =>
  Promise.resolve(Response.json(openApiDocument(originOf(headers)))),
);
