import { ChevronDown } from "lucide-react";
import type { ReactNode } from "react";
import { EXPORTS } from "@/core/exports/formats";
import { EXPORT_FORMATS } from "@/core/schema/vocabulary";
import { Menu } from "../ui/menu";
import { DownloadLink } from "./download-link";

/** Downloads all that the list's filters let through, not only the page in view. */
export function ExportMenu({ slug, query }: { slug: string; query: URLSearchParams }): ReactNode {
  const summary = (
    <>
      Export <ChevronDown />
    </>
  );
  return (
    <Menu label="Export formats" summary={summary}>
      {EXPORT_FORMATS.map((format) => (
        <DownloadLink key={format} slug={slug} path={`export?${new URLSearchParams([["format", format], ...query])}`}>
          {EXPORTS[format].label}
        </DownloadLink>
      ))}
    </Menu>
  );
}
