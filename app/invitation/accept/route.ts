import { formRoute } from "@/app/_server/entry/forms";
import { acceptAsNewUser } from "@/app/_server/domains/auth/invitations";
import { signInByNewPassword } from "@/app/_server/domains/auth/sessions";

export const POST = formRoute({
  async submit({ token = "", name, email = "", password = "" }) {
    const slug = await acceptAsNewUser(token, { name, email, password });
    await signInByNewPassword(email, password);
    return `/p/${slug}/findings`;
  },
  back: ({ token, name, email }, error) => ["/invitation", { token, name, email, error }],
});
