// In the bundle, this stands in for Ink's `sanitize-ansi.js`, which parses each text to drop all but its colour codes.
// Every text of ours has been through `printable`, and has no codes but those that the painter added.
export default function sanitizeAnsi(text: string): string {
  return text;
}
