import { formRoute } from "@/app/_server/auth/forms";
import { resetPassword } from "@/app/_server/auth/passwords";
import { signInByNewPassword } from "@/app/_server/auth/sessions";
import type { Route } from "@/app/_server/http/route";

export const POST: Route = formRoute({
  async submit({ token = "", password = "" }) {
    await signInByNewPassword(await resetPassword(token, password), password);
    return "/";
  },
  back: ({ token }, error) => ["/reset", { token, error }],
});
