import type { ReactNode } from "react";
import { Button } from "../ui/button";
import { Column, Row } from "../ui/layout";

interface Props {
  action: string;
  hidden: Record<string, string>;
  button: string;
  variant?: "primary" | "secondary";
  children: ReactNode;
}

/** A form that a route answers. */
export function PostForm({ action, hidden, button, variant = "primary", children }: Props): ReactNode {
  return (
    <form method="post" action={action}>
      {Object.entries(hidden).map(([name, value]) => (
        <input key={name} type="hidden" name={name} value={value} />
      ))}
      <Column>
        {children}
        <Row>
          <Button type="submit" variant={variant}>
            {button}
          </Button>
        </Row>
      </Column>
    </form>
  );
}
