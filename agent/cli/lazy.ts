type Subcommand = (...args: never[]) => Promise<number>;

/**
 * An action that imports its subcommand, so that a start loads only what it uses. The subcommand gets `first`, then the
 * command's arguments and options, and gives the exit code.
 */
export function lazy<Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, Subcommand>>,
  name: Name,
  ...first: unknown[]
): (...args: unknown[]) => Promise<void> {
  return async (...args) => {
    process.exitCode = await (await load())[name](...([...first, ...args] as never[]));
  };
}
