import type { Anchor } from "@/core/identity/anchor";
import type { Site, Snippet } from "@/core/schema/report";
import { storableJson } from "@/app/_server/platform/db/storable";

export interface BugReports {
  sites: Site[];
  snippets: Snippet[];
}

const TAB = 9;

/**
 * A sighting's anchor, sites and snippets, as JSON with a tab between them, which JSON never holds. They are most of
 * an upload, and as a rule pass from the reading thread to the database as bytes that nobody reads.
 */
export class Payload {
  #anchor: Anchor | undefined;

  constructor(readonly content: string | Buffer) {}

  static of(anchor: Anchor, { sites, snippets }: BugReports): Payload {
    // Shortening a source line may have cut a surrogate pair in two.
    return new Payload(`${storableJson(anchor)}\t${JSON.stringify(sites)}\t${JSON.stringify(snippets)}`);
  }

  get bytes(): Buffer {
    return typeof this.content === "string" ? Buffer.from(this.content) : this.content;
  }

  get anchor(): Anchor {
    if (this.#anchor) return this.#anchor;
    const { bytes } = this;
    return (this.#anchor = JSON.parse(bytes.toString("utf8", 0, bytes.indexOf(TAB))) as Anchor);
  }

  /** Parsed anew each time, so that they are never all in memory. */
  readReports(): BugReports {
    const [, sites = "", snippets = ""] = this.content.toString().split("\t");
    return { sites: JSON.parse(sites) as Site[], snippets: JSON.parse(snippets) as Snippet[] };
  }
}
