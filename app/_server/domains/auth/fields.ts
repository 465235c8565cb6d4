import { z } from "zod";

export const MAX_NAME_LENGTH = 60;

/** How a person is shown. It is theirs to choose, and proves nothing. */
export const nameSchema = z
  .string()
  .trim()
  .min(1, "a name cannot be empty")
  .max(MAX_NAME_LENGTH)
  .regex(/^[^\p{Cc}\p{Cs}]*$/u, "a name is one line of text");

export const emailSchema = z.string().trim().toLowerCase().max(254).pipe(z.email("give an e-mail address"));

export const PASSWORD_LENGTH = { min: 10, max: 128 };

export const passwordSchema = z
  .string()
  .min(PASSWORD_LENGTH.min, `use ${PASSWORD_LENGTH.min} characters at least`)
  .max(PASSWORD_LENGTH.max, `use ${PASSWORD_LENGTH.max} characters at most`);
