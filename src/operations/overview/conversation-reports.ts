// What the overview says of a conversation beyond its row. That takes a look at the journal.

import { BoundedCache } from '../../base/bounded-cache.ts';
import { Refusal } from '../../base/errors.ts';
import type { Host } from '../../base/host.ts';
import { startsAfresh } from '../../model/boundaries.ts';
import { allConversations } from '../../model/conversations.ts';
import { saysNothing } from '../../model/gist.ts';
import { countFiles } from '../../model/spans.ts';
import type { Turn } from '../../model/work.ts';
import type { Checkpoint } from '../../store/entries.ts';
import type { CheckpointId, ConversationId } from '../../store/ids.ts';
import { openStore } from '../../store/open-store.ts';
import type { Store } from '../../store/store.ts';
import { Transcripts } from '../core/transcripts.ts';
import type { Flag } from '../report/flag.ts';
import { type TurnReport, TurnReports, unlessDamaged } from '../report/turn-reports.ts';
import { lastReplyOfTurn } from '../rewind/digest.ts';
import { type ConversationRow, conversationRow } from './overview.ts';

/** Of the turns that have not been rewound. */
export interface ConversationReport extends TurnReport {
  readonly turns: number;
  /** There may be earlier turns than those that were read. */
  readonly isPartial: boolean;
  readonly title: string | undefined;
  readonly last?: {
    readonly turn: CheckpointId;
    readonly prompt: string | undefined;
    readonly reply: string | undefined;
  };
  /** The files as it left them. */
  readonly end: Checkpoint | undefined;
}

/** In checkpoints: how far before its latest turn a conversation's start is looked for. */
const FURTHEST_BACK = 3000;
const TURNS_REPORTED = 20;

interface OpenPlace {
  readonly store: Store;
  readonly transcripts: Transcripts;
  readonly reporter: TurnReports;
}

export class ConversationReports {
  readonly #host: Host;
  readonly #places = new BoundedCache<string, OpenPlace>(4);

  constructor(host: Host) {
    this.#host = host;
  }

  of({ project, conversation }: Pick<ConversationRow, 'project' | 'conversation'>): ConversationReport {
    const { store, transcripts, reporter } = this.#open(project);
    const { turns, isPartial } = this.#turnsOf(reporter, conversation);
    const reports = turns.slice(-TURNS_REPORTED).map(({ start }) => reporter.report(start.id));
    const checked = reports.findLast(({ checks }) => checks.length > 0);
    // Tests that an earlier turn had left behind may have been run since.
    const stands = (report: TurnReport) => (flag: Flag) => flag.kind !== 'tests-stale' || report === checked;
    const hasChangedSince = checked && reports.slice(reports.indexOf(checked) + 1).some(({ files }) => files !== 0);
    const last = turns.at(-1);
    const titled = turns.findLast(({ prompt, start }) => prompt !== undefined && !saysNothing(start.description));
    const reply =
      last &&
      !last.isCut &&
      (last.reply?.endsWith('…') === false ? last.reply : lastReplyOfTurn(transcripts, last.start));
    return {
      turns: turns.length,
      isPartial,
      title: (titled ?? last)?.start.description,
      commits: turns.reduce((total, { commits }) => total + commits.length, 0),
      files: unlessDamaged(() => countFiles(store, { spans: turns.flatMap(({ spans }) => spans) })),
      checks: hasChangedSince ? [] : (checked?.checks ?? []),
      flags: reports.flatMap((report) => report.flags.filter(stands(report))),
      last: last && { turn: last.start.id, prompt: last.prompt, reply: reply || last.reply },
      end: last?.end,
    };
  }

  /** All that a place has had, which takes reading its whole journal. */
  rowsOf(project: string): ConversationRow[] {
    const { store } = this.#open(project);
    return allConversations(store).flatMap(({ id, current: { agent }, lastActive, firstPrompt }) =>
      firstPrompt === undefined
        ? []
        : conversationRow(store, { conversation: id, agent, time: lastActive, title: firstPrompt }),
    );
  }

  #turnsOf({ window }: TurnReports, conversation: ConversationId): { turns: Turn[]; isPartial: boolean } {
    const isOwn = (checkpoint: Checkpoint) => checkpoint.conversation === conversation;
    const hasStart = () => window.checkpoints.some((each) => isOwn(each) && startsAfresh(each));
    window.catchUp();
    while (!window.isWhole && !hasStart() && window.checkpoints.findLastIndex(isOwn) < FURTHEST_BACK)
      window.readOlder();
    const turns = window.read().work.filter((work) => work.kind === 'turn');
    return {
      turns: turns.filter(({ start, rewound }) => isOwn(start) && !rewound),
      isPartial: !window.isWhole && !hasStart(),
    };
  }

  #open(project: string): OpenPlace {
    return this.#places.remember(project, () => {
      const store = openStore(this.#host, project, true);
      if (!store) throw new Refusal('no-store', `There are no checkpoints for ${project}.`);
      const transcripts = new Transcripts(store);
      return { store, transcripts, reporter: new TurnReports(store, transcripts) };
    });
  }
}
