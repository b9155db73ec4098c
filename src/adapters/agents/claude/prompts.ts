// Claude Code records many texts with the role `user`. This picks out those that a person typed, and strips the markup
// that was added to them.

import { type Block, blocksText } from '../jsonl/format.ts';
import { type JsonObject, objectOf, textOf } from '../payload.ts';

/** The reports of background tasks, and messages from other agents. They arrive as prompts, but nobody typed them. */
const REPORT = /^\s*<(task-notification|teammate-message|agent-message|cross-session-message|channel source=)/;
/** How the agent's other texts begin. Older versions mark them in no other way. A built-in command has its name first. */
const OWN_TEXT = /^\s*(<(command-name|local-command-|bash-|system-reminder)|\[Request interrupted)/;
/** The editor extension says in such blocks which file is open and what is selected. */
const EDITOR_CONTEXT = /^(\s*<(ide_\w+)>[\s\S]*?<\/\2>)+\s*/;

/** A long paste is set apart like this, with blank lines that were not typed. */
const PASTE = /(?:\n\n)?<pasted_content id="(\w+)">\n([\s\S]*?)\n<\/pasted_content id="\1">(?:\n\n|\n$)?/g;

export const isReport = (text: string): boolean => REPORT.test(text);

export function tagged(text: string, tag: string): string | undefined {
  return new RegExp(`<${tag}>([\\s\\S]*)</${tag}>`).exec(text)?.[1];
}

/** A custom command, a skill or a paste is filed as markup, and an editor puts its context before the text. */
export function asTyped(filed: string): string {
  const text = filed.replace(EDITOR_CONTEXT, '').replace(PASTE, '$2');
  const name = /^\s*<command-(message|name)>/.test(text) ? /<command-name>\/?(.*?)<\//.exec(text)?.[1] : undefined;
  if (!name) return text;
  const args = tagged(text, 'command-args');
  return args ? `/${name} ${args}` : `/${name}`;
}

/** The first message after a plan was accepted with "clear context". No hook announces it. */
export const isAcceptedPlan = (record: JsonObject): boolean => textOf(record.planContent) !== undefined;

/** For a `user` record that holds no results of calls. */
export function isAskedByPerson(record: JsonObject, blocks: readonly Block[]): boolean {
  if (isAcceptedPlan(record)) return true;
  if (record.turnOrigin === 'scheduled' || record.promptSource === 'system') return false;
  const origin = objectOf(record.origin).kind;
  if (origin !== undefined) return origin === 'human';
  // A skill that the model calls is filed like one that the user types, but names that call.
  if (record.isMeta || record.sourceToolUseID !== undefined) return false;
  const text = blocksText(blocks);
  return !OWN_TEXT.test(text) && !isReport(text);
}
