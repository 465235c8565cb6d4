"use client";

import { FlaskConical } from "lucide-react";
import { type ReactNode, useActionState } from "react";
import { loadSamplesAction } from "@/app/actions";
import { Button } from "../ui/button";

export function SamplesButton(): ReactNode {
  const [, load, loading] = useActionState(loadSamplesAction, {});
  return (
    <form action={load}>
      <Button type="submit" disabled={loading}>
        <FlaskConical />
        {loading ? "Loading samples…" : "Load samples"}
      </Button>
    </form>
  );
}
