import type { Result } from "@/core/evidence/result";

export type ForgeName = "github" | "gitlab";

export const FORGES: Record<ForgeName, { title: string; tokenVariable: string; urlVariable: string; apiUrl: string }> =
  {
    github: {
      title: "GitHub",
      tokenVariable: "RACEBOARD_GITHUB_TOKEN",
      urlVariable: "RACEBOARD_GITHUB_API_URL",
      apiUrl: "https://api.github.com",
    },
    gitlab: {
      title: "GitLab",
      tokenVariable: "RACEBOARD_GITLAB_TOKEN",
      urlVariable: "RACEBOARD_GITLAB_API_URL",
      apiUrl: "https://gitlab.com/api/v4",
    },
  };

/** What the board's environment says of a forge. */
export interface ForgeAccess {
  /** With no slash at its end. */
  apiUrl: string;
  token: string | null;
}

/** A project's `repository`, which is valid, in its two parts. */
export function parseRepository(repository: string): { forge: ForgeName; path: string } {
  const [forge, path = ""] = repository.split(":");
  return { forge: forge as ForgeName, path };
}

export interface ForgeComment {
  id: number;
  body: string;
  /** Whether the board's account wrote it. */
  isOwn: boolean;
}

export interface CommitStatus {
  commit: string;
  name: string;
  state: Result;
  description: string;
  url: string;
  /** The branch or other ref that holds the commit. GitLab files a status under one. */
  ref?: string;
}

/** The POST that sets a status. */
export interface StatusRequest {
  path: string;
  body: object;
}

/** One pull or merge request, as its forge has it now. */
export interface PullRequest {
  /** Unknown to a token that may comment but not read pull requests. */
  head: string | undefined;
  isClosed: boolean;
  /** The address under which the forge shows the repository's files. */
  sourceBrowser: string;
  commentUrl(id: number): string;
  /** Oldest first. */
  comments(): AsyncIterable<ForgeComment>;
  /** Gives the new comment's id. */
  addComment(body: string): Promise<number>;
  editComment(id: number, body: string): Promise<void>;
  deleteComment(id: number): Promise<void>;
  statusRequest(status: CommitStatus): StatusRequest;
}

declare module "@/app/_server/platform/runtime" {
  interface Runtime {
    forges: Record<ForgeName, ForgeAccess>;
  }
}
