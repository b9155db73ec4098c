// A plugin that is installed for both the user and the project is loaded twice. Only one copy may act.

const CLAIMS = Symbol.for('rewind-tui.claims');

/** Returns the function that gives the claim up. Null when another copy in this process holds it. */
export function claim(name: string): (() => void) | null {
  // An agent may evaluate a module afresh for each copy, so only the global object is common to them.
  const global = globalThis as { [CLAIMS]?: Set<string> };
  global[CLAIMS] ??= new Set();
  const claims = global[CLAIMS];
  if (claims.has(name)) return null;
  claims.add(name);
  return () => claims.delete(name);
}
