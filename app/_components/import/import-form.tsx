"use client";

import { useRouter } from "next/navigation";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { TOOLS } from "@/core/schema/vocabulary";
import { useChange } from "../ui/use-change";
import { Button } from "../ui/button";
import { Form, Input, Select } from "../ui/fields";
import { Column, Row } from "../ui/layout";
import { Failure } from "../ui/notice";
import { LogPicker, type Logs } from "./log-picker";
import { sendLogs } from "./send-logs";

function RunFields({ slug, asksTool }: { slug: string; asksTool: boolean }): ReactNode {
  const tool = useRef<HTMLSelectElement>(null);
  useEffect(() => {
    if (asksTool) tool.current?.focus();
  }, [asksTool]);
  return (
    <Row>
      <Input
        label="Project"
        name="project"
        defaultValue={slug}
        required
        pattern="[a-z0-9][a-z0-9._\-]{0,63}"
        title="Lower-case letters, digits, '.', '_' or '-'"
      />
      <Input label="Target" name="target" placeholder="The test’s name" />
      <Select label="Tool" name="tool" ref={tool}>
        <option value="">As the log says</option>
        {TOOLS.map((tool) => (
          <option key={tool}>{tool}</option>
        ))}
      </Select>
      <Input label="Branch" name="branch" placeholder="None" />
      <Input label="Commit" name="commit" placeholder="Unknown" />
    </Row>
  );
}

/** Imports pasted and dropped logs as one upload, and goes to the page that shows what they held. */
export function ImportForm({ slug }: { slug: string }): ReactNode {
  const router = useRouter();
  const [logs, setLogs] = useState<Logs>({ text: "", files: [] });
  const { error, code, busy, start } = useChange<string>((path = "") => {
    setLogs({ text: "", files: [] });
    router.push(path);
  });
  const asksTool = code === "tool-needed";

  return (
    <Form send={(fields) => start(() => sendLogs(logs, fields))}>
      <fieldset disabled={busy}>
        <Column>
          <LogPicker logs={logs} onChange={busy ? () => undefined : setLogs} />
          <RunFields slug={slug} asksTool={asksTool && !busy} />
          <Failure title={asksTool ? "Which tool was it?" : "Nothing was imported"} error={error} />
          <Row>
            <Button type="submit" variant="primary" disabled={!logs.text.trim() && logs.files.length === 0}>
              {busy ? "Importing…" : "Import"}
            </Button>
          </Row>
        </Column>
      </fieldset>
    </Form>
  );
}
