/** Keeps a function's failures from the agent, in which an error can block a tool or end the process. */
export function quietly<Args extends unknown[], Result>(
  action: (...args: Args) => Result | Promise<Result>,
): (...args: Args) => Promise<Result | undefined> {
  return async (...args) => {
    try {
      return await action(...args);
    } catch {
      return undefined;
    }
  };
}
