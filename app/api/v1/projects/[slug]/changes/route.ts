import { listChanges } from "@/app/_server/domains/manage/record";
import { projectRoute } from "@/app/_server/entry/route";
import { sliceOf } from "@/app/_server/platform/http/slice";

export const GET = projectRoute("view", ({ project, request }) => listChanges(project, sliceOf(request.nextUrl)));
