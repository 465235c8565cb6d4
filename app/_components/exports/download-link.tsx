import { Download } from "lucide-react";
import type { ReactNode } from "react";

/** A file from the project's API. `path` is under the project's. */
export function DownloadLink({ slug, path, children }: { slug: string; path: string; children: ReactNode }): ReactNode {
  return (
    <a className="with-icon" href={`/api/v1/projects/${slug}/${path}`} download>
      <Download />
      {children}
    </a>
  );
}
