import type { ReactNode } from "react";
import { PASSWORD_LENGTH } from "@/app/_server/domains/auth/fields";
import { ROLES } from "@/app/_server/domains/auth/roles";
import type { UserItem } from "@/app/_server/domains/auth/users";
import { capitalize } from "../format";
import { Input, Select } from "../ui/fields";

export function Person({ name, email }: { name: string; email: string }): ReactNode {
  return (
    <>
      <div className="truncate">{name}</div>
      <div className="truncate muted">{email}</div>
    </>
  );
}

export function RoleOptions(): ReactNode {
  return ROLES.map((role) => (
    <option key={role} value={role}>
      {capitalize(role)}
    </option>
  ));
}

export function RoleField(): ReactNode {
  return (
    <Select label="Role" name="role">
      <RoleOptions />
    </Select>
  );
}

export function AccountField({ users }: { users: UserItem[] }): ReactNode {
  return (
    <Select label="Account" name="id" required>
      <option value="">Choose…</option>
      {users.map(({ id, name, email }) => (
        <option key={id} value={id}>
          {name} ({email})
        </option>
      ))}
    </Select>
  );
}

export function EmailField({ value }: { value?: string }): ReactNode {
  return (
    <Input label="E-mail address" name="email" type="email" autoComplete="username" defaultValue={value} required />
  );
}

export function NewPasswordField({ name = "password" }: { name?: string }): ReactNode {
  const { min, max } = PASSWORD_LENGTH;
  return (
    <Input
      label={`New password (${min} characters or more)`}
      name={name}
      type="password"
      autoComplete="new-password"
      minLength={min}
      maxLength={max}
      required
    />
  );
}
