// A turn as plain Markdown, for the readable history and for a model. `export.ts` has the fuller form for people.

import type { Utterance } from '../../adapters/agents/turn.ts';
import { headline, printableLines } from '../../base/text.ts';

/** Blank lines go between paragraphs, but not between the items of a list. */
export function joinParagraphs(paragraphs: readonly string[]): string {
  return paragraphs.join('\n\n').replace(/^(- .*)\n\n(?=- )/gm, '$1\n');
}

export function turnAsMarkdown(agent: string, turn: readonly Utterance[]): string {
  const paragraphs = turn.map((said) => {
    if (said.type === 'compaction') return '(The conversation was compacted here.)';
    if (said.type === 'call')
      return `- ${said.name}: ${headline(said.detail, 200)}${said.result?.failed ? ' (failed)' : ''}`;
    return `## ${said.type === 'prompt' ? 'You' : agent}\n\n${said.text.trim()}`;
  });
  return printableLines(`${joinParagraphs(paragraphs)}\n`);
}
