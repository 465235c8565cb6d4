"use client";

import { Paperclip } from "lucide-react";
import { type ComponentProps, type ReactNode, useRef } from "react";
import { Button } from "./button";

type Props = ComponentProps<"input"> & { onChoose: (files: File[]) => void };

export function FileButton({ onChoose, children, ...input }: Props): ReactNode {
  const chooser = useRef<HTMLInputElement>(null);
  function choose({ target }: { target: HTMLInputElement }) {
    onChoose([...(target.files ?? [])]);
    // Lets the same file be chosen again once it is put right.
    target.value = "";
  }
  return (
    <div>
      <Button disabled={input.disabled} onClick={() => chooser.current?.click()}>
        <Paperclip /> {children}
      </Button>
      <input ref={chooser} type="file" hidden onChange={choose} {...input} />
    </div>
  );
}
