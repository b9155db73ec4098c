/** Compares dotted versions by their numbers, so 2.9 is older than 2.31. */
export function isOlderVersion(version: string, than: string): boolean {
  // The first `localeCompare` loads a collator. Equal versions are the usual case, so they do without it.
  return version !== than && version.localeCompare(than, 'en', { numeric: true }) < 0;
}
