import { type Form, formRoute, linkRoute } from "@/app/_server/entry/forms";
import { signInByLink } from "@/app/_server/domains/auth/sessions";
import { onSitePath } from "@/app/_server/platform/http/urls";

const form: Form = {
  async submit({ token = "", name, next }) {
    await signInByLink(token, name);
    return onSitePath(next);
  },
  back: ({ next }, error) => ["/sign-in", { error: error === "too-many" ? error : "link", next: onSitePath(next) }],
};

/** The link that the board prints. */
export const GET = linkRoute(form);

/** A form with the same fields, `token` and `next`. */
export const POST = formRoute(form);
