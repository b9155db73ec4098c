// The list that `publish --edit` gives to the user's editor, and what is read back from it.

import { Refusal } from '../../base/errors.ts';
import { count, shorten } from '../../base/text.ts';

export interface Group {
  /** How many of the commits, in their order, become this one. */
  readonly size: number;
  readonly message: string;
}

const HELP = `
# Reword a commit by changing its text. Indented lines are its body.
# Change "pick" to "squash" to add a commit's changes to the one above, whose message stays.
# The commits must keep their numbers and their order. An empty list publishes nothing.
`;

export function commitList(commits: readonly { readonly message: string; readonly files: number }[]): string {
  const blocks = commits.map(({ message, files }, index) => {
    const [subject, ...rest] = message.split('\n');
    const body = rest
      .join('\n')
      .trim()
      .replace(/^(?=.)/gm, '    ');
    return [`pick ${index + 1} ${subject}`, `# ${count(files, 'file')}`, ...(body ? [body] : [])].join('\n');
  });
  return `${blocks.join('\n')}\n${HELP}`;
}

interface Block {
  readonly isSquashed: boolean;
  readonly subject: string;
  readonly body: string[];
}

const mistake = (line: number, what: string): Refusal =>
  new Refusal('invalid', `Line ${line} of the list ${what}, so nothing was published.`);

function blocksIn(text: string): Block[] {
  const blocks: Block[] = [];
  for (const [index, line] of text.split(/\r?\n/).entries()) {
    const [, verb, number, subject = ''] = /^(pick|p|reword|r|squash|s|fixup|f)\s+(\d+)(?:\s+(.*))?$/.exec(line) ?? [];
    if (verb === undefined) {
      if (/^(\s|$)/.test(line)) blocks.at(-1)?.body.push(line.replace(/^( {1,4}|\t)/, ''));
      else if (!line.startsWith('#'))
        throw mistake(index + 1, `begins with neither pick nor squash ("${shorten(line, 40)}")`);
      continue;
    }
    const isSquashed = /^[sf]/.test(verb);
    if (Number(number) !== blocks.length + 1)
      throw mistake(index + 1, `has commit ${number} where ${blocks.length + 1} must be`);
    if (isSquashed && blocks.length === 0)
      throw mistake(index + 1, 'squashes the first commit, which has none above it');
    if (!isSquashed && subject.trim() === '') throw mistake(index + 1, 'has no message');
    blocks.push({ isSquashed, subject: subject.trim(), body: [] });
  }
  return blocks;
}

export function groupsIn(text: string, commits: number): Group[] {
  const blocks = blocksIn(text);
  if (blocks.length === 0) throw new Refusal('not-confirmed', 'The list is empty, so nothing was published.');
  if (blocks.length !== commits)
    throw new Refusal(
      'invalid',
      `The list has ${count(blocks.length, 'commit')} and not ${commits}, so nothing was published.`,
      'To leave work out, revert it first, or publish up to an earlier checkpoint.',
    );
  const groups: { size: number; message: string }[] = [];
  for (const { isSquashed, subject, body } of blocks) {
    const last = groups.at(-1);
    if (isSquashed && last) last.size++;
    else groups.push({ size: 1, message: `${subject}\n\n${body.join('\n').trim()}`.trim() });
  }
  return groups;
}
