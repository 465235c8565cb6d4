import { formRoute } from "@/app/_server/entry/forms";
import { signInByPassword } from "@/app/_server/domains/auth/sessions";
import { onSitePath } from "@/app/_server/platform/http/urls";

export const POST = formRoute({
  async submit({ email = "", password = "", next }) {
    await signInByPassword(email, password);
    return onSitePath(next);
  },
  back: ({ email, next }, error) => ["/sign-in", { error, email, next: onSitePath(next) }],
});
