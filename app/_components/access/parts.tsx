import type { ComponentProps, ReactNode } from "react";
import { PASSWORD_LENGTH } from "@/app/_server/domains/auth/fields";
import { ROLES } from "@/app/_server/domains/auth/roles";
import type { UserItem } from "@/app/_server/domains/auth/users";
import { capitalize } from "../format";
import { ConfirmButton } from "../ui/confirm";
import { Input, Select } from "../ui/fields";
import type { TableColumn } from "../ui/table";

export function Person({ name, email }: { name: string; email: string }): ReactNode {
  return (
    <>
      <div className="truncate">{name}</div>
      <div className="truncate muted">{email}</div>
    </>
  );
}

export const MADE_BY: TableColumn<{ createdBy: string }> = {
  header: "Made by",
  width: "sm",
  hideAt: "narrow",
  cell: ({ createdBy }) => <div className="truncate">{createdBy}</div>,
};

type Question = Omit<ComponentProps<typeof ConfirmButton>, "verb">;

/** A button in each row, which asks before it acts. */
export function confirmColumn<Item>(verb: string, ask: (item: Item) => Question): TableColumn<Item> {
  return { header: verb, width: "sm", numeric: true, cell: (item) => <ConfirmButton verb={verb} {...ask(item)} /> };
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
