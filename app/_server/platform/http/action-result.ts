/** What a server action answers. Next hides the message of anything thrown, so a refusal comes back as a value. */
export interface ActionResult<Value = unknown> {
  value?: Value;
  error?: string;
}

export const SIGNED_OUT = "You are signed out. Nothing here is lost: sign in from another tab, then try again.";
