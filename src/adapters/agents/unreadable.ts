/**
 * Returns undefined if reading an agent's transcript fails. What the transcript adds to a checkpoint is optional, so a
 * missing or damaged one must not stop the files from being recorded.
 */
export function unlessUnreadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
