import { Refusal } from "@/app/_server/platform/http/refusal";
import { route } from "@/app/_server/entry/route";

/** Without this a script that mistypes a path would get a page of HTML. */
const notFound = route("member", ({ request }) => {
  throw new Refusal("not-found", `the API has no ${request.nextUrl.pathname}`);
});

export { notFound as DELETE, notFound as GET, notFound as PATCH, notFound as POST, notFound as PUT };
