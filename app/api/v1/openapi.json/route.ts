import { route } from "@/app/_server/entry/route";
import { originOf } from "@/app/_server/platform/http/urls";
import { openApiDocument } from "@/app/_server/entry/openapi/document";

export const GET = route("member", ({ request }) => openApiDocument(originOf(request.headers)));
