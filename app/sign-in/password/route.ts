import { formRoute } from "@/app/_server/auth/forms";
import { signInByPassword } from "@/app/_server/auth/sessions";
import type { Route } from "@/app/_server/http/route";
import { onSitePath } from "@/app/_server/http/urls";

export const POST: Route = formRoute({
  async submit({ email = "", password = "", next }) {
    await signInByPassword(email, password);
    return onSitePath(next);
  },
  back: ({ email, next }, error) => ["/sign-in", { error, email, next: onSitePath(next) }],
});
