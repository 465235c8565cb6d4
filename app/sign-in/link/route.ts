import { answerForm, type Form, formRoute } from "@/app/_server/entry/forms";
import { signInByLink } from "@/app/_server/domains/auth/sessions";
import { openRoute } from "@/app/_server/entry/route";
import { onSitePath } from "@/app/_server/platform/http/urls";

const form: Form = {
  async submit({ token = "", name, next }) {
    await signInByLink(token, name);
    return onSitePath(next);
  },
  back: ({ next }, error) => ["/sign-in", { error: error === "too-many" ? error : "link", next: onSitePath(next) }],
};

/** The link that the board prints. */
export const GET = openRoute((request) => answerForm(request, request.nextUrl.searchParams, form));

/** A form with the same fields, `token` and `next`. */
export const POST = formRoute(form);
