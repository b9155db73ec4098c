// A conversation with its diffs, as Markdown for someone else to read.

import { lexer } from 'marked';
import type { Utterance } from '../../adapters/agents/turn.ts';
import { Refusal } from '../../base/errors.ts';
import { headline, printableLines } from '../../base/text.ts';
import { subjectOf } from '../../model/checkpoint-details.ts';
import { changesOf } from '../../model/spans.ts';
import type { JournalWindow } from '../../model/window.ts';
import { commitsOf, type Turn } from '../../model/work.ts';
import type { Change } from '../../store/changes.ts';
import { toolOf } from '../../store/checkpoint-facts.ts';
import type { Checkpoint } from '../../store/entries.ts';
import type { ConversationId } from '../../store/ids.ts';
import type { Store } from '../../store/store.ts';
import type { Context } from '../core/context.ts';
import { patchOf } from '../diff/patch.ts';
import { Gate } from '../gate/gate.ts';
import { joinParagraphs } from '../history/turn-markdown.ts';
import { cutOf, lengthKept } from '../report/outcomes.ts';
import type { TurnReport } from '../report/turn-reports.ts';
import { TurnReports } from '../report/turn-reports.ts';
import { changesIfKept } from './commit-changes.ts';

export interface ExportRequest {
  /** Without it, the turns of every conversation. */
  readonly conversation?: ConversationId;
  /** The turns that began at the first or later, and before the second. */
  readonly range?: readonly [Checkpoint, Checkpoint];
  /** Only the turn that this checkpoint is part of, even if it has been rewound. */
  readonly only?: Checkpoint;
  /** Words a turn's report: its totals, and each of its flags. */
  describe(report: TurnReport): { readonly totals: string; readonly flags: readonly string[] };
}

function turnsAsked(store: Store, window: JournalWindow, { conversation, range, only }: ExportRequest): Turn[] {
  const reading = window.read();
  if (only) return [reading.turn(subjectOf(store, only).turn) ?? []].flat();
  const [from = 0, to = Infinity] = range?.map(({ id }) => window.checkpoints.findIndex((one) => one.id === id)) ?? [];
  const inRange = new Set(window.checkpoints.slice(from, to));
  return reading.work
    .filter((work) => work.kind === 'turn')
    .filter(({ start, rewound }) => !rewound && inRange.has(start))
    .filter(({ start }) => conversation === undefined || start.conversation === conversation);
}

/** The delimiter is longer than any run of backticks in the text. */
function ticksFor(text: string, least: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length + 1), least));
}

const fenced = (text: string, language: string): string =>
  `${ticksFor(text, 3)}${language}\n${text.trimEnd()}\n${ticksFor(text, 3)}`;

function inline(text: string): string {
  const padding = text.includes('`') ? ' ' : '';
  return [ticksFor(text, 1), text, ticksFor(text, 1)].join(padding);
}

const blockQuote = (text: string): string => text.trim().replace(/^/gm, '> ').replace(/ +$/gm, '');

const swallowsWhatFollows = (text: string): boolean => lexer(`${text}\n\n# next`).at(-1)?.type !== 'heading';

/** A reply may leave a code block, a comment or a `<pre>` open. A code block is closed, and any other is shown as its source. */
function selfContained(reply: string): string {
  const text = printableLines(reply);
  if (!swallowsWhatFollows(text)) return text;
  const [, fence = ''] = /^\s*(`{3,}|~{3,})/.exec(lexer(text).at(-1)?.raw ?? '') ?? [];
  const closed = `${text}\n${fence}`;
  return swallowsWhatFollows(closed) ? fenced(text, 'markdown') : closed;
}

/** Where no transcript is left, the journal has the commands and the start of the last reply. */
function fromJournal({ steps, reply }: Turn): Utterance[] {
  const calls = steps.flatMap(({ start }) => toolOf(start) ?? []).map((tool) => ({ type: 'call' as const, ...tool }));
  return [...calls, ...(reply ? [{ type: 'reply' as const, text: reply }] : [])];
}

function paragraphOf(said: Utterance, hide: (text: string) => string): string {
  if (said.type === 'compaction') return '_The conversation was compacted here._';
  if (said.type !== 'call')
    return said.type === 'prompt' ? blockQuote(hide(said.text)) : selfContained(hide(said.text).trim());
  const detail = headline(hide(said.detail), 200);
  return `- ${said.name}${detail && ` ${inline(detail)}`}${said.result?.failed ? ' (failed)' : ''}`;
}

interface DiffPart {
  readonly heading?: string;
  readonly changes: readonly Change[];
}

/** Each commit with its own diff, and then what the turn has changed beyond those. */
function diffPartsOf(project: Context, turn: Turn): DiffPart[] {
  const all = changesOf(project.store, turn);
  const commits = commitsOf(turn, turn.start);
  const chapters = commits.flatMap(({ id, subject }) => {
    const changes = changesIfKept(project, id);
    return changes ? { heading: `${id.slice(0, 7)} ${subject}`, changes } : [];
  });
  const areAllKept = chapters.length === commits.length;
  if (chapters.length === 0) return [{ changes: all }];
  const committed = new Map(
    chapters.flatMap(({ changes }) => changes.map(({ path, after }) => [path, after] as const)),
  );
  const rest = all
    .map((change) => (committed.has(change.path) ? { ...change, before: committed.get(change.path) ?? null } : change))
    .filter(({ before, after }) => before?.id !== after?.id);
  return rest.length > 0
    ? [...chapters, { heading: areAllKept ? 'Not committed' : 'Other changes', changes: rest }]
    : chapters;
}

export function exportMarkdown(project: Context, request: ExportRequest): string {
  const { host, store, transcripts } = project;
  const reporter = new TurnReports(store, transcripts);
  const turns = turnsAsked(store, reporter.window.readAll(), request);
  if (turns.length === 0)
    throw new Refusal(
      'not-found',
      'There is no turn to export.',
      'Run `rewind-tui sessions` to see the conversations.',
    );
  const changes = turns.map((turn) => changesOf(store, turn));
  const parts = turns.map((turn) => diffPartsOf(project, turn));
  const gate = new Gate(project);
  const { hide, isWithheld } = gate;
  gate.study([...changes.flat(), ...parts.flat().flatMap((part) => part.changes)]);
  const titleOf = (text: string) => headline(hide(text), 72).replaceAll('<', '\\<');
  const paragraphsOf = ({ heading, changes: own }: DiffPart): string[] => {
    const patch = hide(patchOf(host, store, own, { isFor: 'people' }, isWithheld).toString());
    return [...(heading ? [`### ${titleOf(heading)}`] : []), ...(patch ? [fenced(patch, 'diff')] : [])];
  };

  const sections = turns.map((turn, index) => {
    const { anchor, time } = turn.start;
    const recorded = (anchor && transcripts.turnAt(anchor)) ?? fromJournal(turn);
    const whole = recorded.slice(0, lengthKept(recorded, cutOf(turn)));
    const { totals, flags } = request.describe(reporter.report(turn.start.id));
    const said =
      whole[0]?.type === 'prompt' || !turn.prompt ? whole : [{ type: 'prompt' as const, text: turn.prompt }, ...whole];
    return [
      `## ${index + 1}. ${titleOf(turn.prompt ?? 'Work with no recorded prompt')}`,
      `_${[anchor?.agent ?? [], `${time.slice(0, 16).replace('T', ' ')} UTC`, totals].flat().join(', ')}_`,
      ...(flags.length > 0 ? [flags.map((flag) => `- **!** ${inline(headline(hide(flag), 300))}`).join('\n')] : []),
      joinParagraphs(said.map((one) => paragraphOf(one, hide))),
      ...(parts[index] ?? []).flatMap(paragraphsOf),
    ].join('\n\n');
  });
  return printableLines(`${sections.join('\n\n')}\n`);
}
