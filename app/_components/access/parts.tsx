import type { ReactNode } from "react";
import { PASSWORD_LENGTH } from "@/app/_server/domains/auth/fields";
import { ROLES } from "@/app/_server/domains/auth/roles";
import type { UserItem } from "@/app/_server/domains/auth/users";
import { capitalize } from "../format";
import { TopBar } from "../shell/top-bar";
import { Field, Input, Select } from "../ui/fields";
import { Page, PageHeader } from "../ui/layout";
import styles from "./access.module.css";

/** A page for someone who is not in yet. */
export function Door({ title, lead, children }: { title: string; lead?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <>
      <TopBar />
      <Page narrow>
        <div className={styles.door}>
          <PageHeader title={title}>{lead && <p className="muted">{lead}</p>}</PageHeader>
          {children}
        </div>
      </Page>
    </>
  );
}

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
    <Field label="Role">
      <Select name="role">
        <RoleOptions />
      </Select>
    </Field>
  );
}

export function AccountField({ users }: { users: UserItem[] }): ReactNode {
  return (
    <Field label="Account">
      <Select name="id" required>
        <option value="">Choose…</option>
        {users.map(({ id, name, email }) => (
          <option key={id} value={id}>
            {name} ({email})
          </option>
        ))}
      </Select>
    </Field>
  );
}

export function EmailField({ value }: { value?: string }): ReactNode {
  return (
    <Field label="E-mail address">
      <Input name="email" type="email" autoComplete="username" defaultValue={value} required />
    </Field>
  );
}

export function NewPasswordField({ name = "password" }: { name?: string }): ReactNode {
  const { min, max } = PASSWORD_LENGTH;
  return (
    <Field label={`New password (${min} characters or more)`}>
      <Input name={name} type="password" autoComplete="new-password" minLength={min} maxLength={max} required />
    </Field>
  );
}
