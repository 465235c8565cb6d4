import { formRoute } from "@/app/_server/entry/forms";
import { resetPassword } from "@/app/_server/domains/auth/passwords";
import { signInByNewPassword } from "@/app/_server/domains/auth/sessions";

export const POST = formRoute({
  async submit({ token = "", password = "" }) {
    await signInByNewPassword(await resetPassword(token, password), password);
    return "/";
  },
  back: ({ token }, error) => ["/reset", { token, error }],
});
