import { listChanges } from "@/app/_server/domains/manage/record";
import { route } from "@/app/_server/entry/route";
import { sliceOf } from "@/app/_server/platform/http/slice";

export const GET = route("owner", ({ request }) => listChanges(null, sliceOf(request.nextUrl)));
