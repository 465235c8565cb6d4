import type { ComponentProps, ReactNode } from "react";

/** The label fills its table cell, so that a near miss does not open the row's link. */
export function SelectBox(input: ComponentProps<"input">): ReactNode {
  return (
    <label>
      <input type="checkbox" {...input} />
    </label>
  );
}
