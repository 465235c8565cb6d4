import NextLink from "next/link";
import type { ComponentProps, ReactNode } from "react";

/** Every page is rendered on request, so prefetching one gains nothing and costs the board two requests a link. */
export function Link(props: Omit<ComponentProps<typeof NextLink>, "prefetch">): ReactNode {
  return <NextLink {...props} prefetch={false} />;
}
