import type { ReactNode } from "react";

interface SelectBoxProps {
  label: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
}

/** The label fills its table cell, so that a near miss does not open the row's link. */
export function SelectBox({ label, checked, onChange }: SelectBoxProps): ReactNode {
  return (
    <label>
      <input
        type="checkbox"
        aria-label={label}
        checked={checked}
        onChange={(event) => onChange(event.target.checked)}
      />
    </label>
  );
}
