// Checkpoints as commits on a branch of the user's repository. Only objects and that one ref are written.

import { UserRepository, withScratch } from '../../adapters/git/user-repository.ts';
import { Refusal, UsageError } from '../../base/errors.ts';
import { headline, printableLines } from '../../base/text.ts';
import { lineTo } from '../../model/ancestry.ts';
import type { Checkpoint, CheckpointId, Publication } from '../../store/entries.ts';
import { isLocal } from '../../store/entries.ts';
import type { Store } from '../../store/store.ts';
import { pinEntry } from '../capture/pins.ts';
import { takeSnapshot } from '../capture/take-snapshot.ts';
import type { Project } from '../context.ts';
import { appendEntries } from '../transaction.ts';
import { Staging } from './staging.ts';

export interface PublishRequest {
  /** Without it, the work since git's HEAD last moved. */
  readonly from?: Checkpoint;
  readonly to: Checkpoint;
  readonly branch: string;
  readonly compact?: boolean;
  readonly template?: string;
  readonly pins: boolean;
}

export interface Published {
  readonly branch: string;
  readonly base: string | null;
  readonly commits: { readonly commit: string; readonly checkpoint: CheckpointId; readonly subject: string }[];
}

/** A state that may become a commit. */
interface Stop {
  readonly checkpoint: Checkpoint;
  readonly message: string;
  readonly turn?: Checkpoint;
}

function stopsIn(store: Store, work: readonly Checkpoint[]): Stop[] {
  const stops: Stop[] = [];
  const turnOf = (id: CheckpointId | undefined) =>
    work.find((known) => known.id === id) ?? (id ? store.journal.find(id)?.entry : undefined);
  let open: Checkpoint | undefined;
  for (const checkpoint of work) {
    const { trigger, completes, description } = checkpoint;
    const isLast = checkpoint === work.at(-1);
    // A rewind leads here from its target, which is the prompt that it undid.
    if (completes?.leaps && open?.id === completes.target) open = undefined;
    if (!isLast && !completes && !['prompt', 'stop', 'manual', 'safety'].includes(trigger)) continue;
    const turn = trigger === 'prompt' ? open : (turnOf(checkpoint.turn) ?? open);
    const own = trigger === 'manual' || trigger === 'import' || completes ? description : 'Changes between turns';
    stops.push({ checkpoint, turn, message: turn?.prompt ?? own });
    open = trigger === 'prompt' ? checkpoint : trigger === 'manual' ? open : undefined;
  }
  return stops;
}

function compacted(stops: readonly Stop[]): Stop[] {
  const last = stops.at(-1);
  const prompts = [...new Set(stops.flatMap(({ turn }) => turn ?? []))].map(
    ({ prompt, description }) => prompt ?? description,
  );
  const [first = last?.message ?? '', ...others] = prompts;
  const message =
    others.length === 0
      ? first
      : [headline(first, 72), '', ...prompts.map((prompt) => `- ${headline(prompt, 200)}`)].join('\n');
  return last ? [{ checkpoint: last.checkpoint, message }] : [];
}

const FIELDS: Readonly<Record<string, (stop: Stop) => string>> = {
  prompt: ({ message }) => message,
  subject: ({ message }) => headline(message, 72),
  reply: ({ checkpoint }) => checkpoint.reply ?? '',
  agent: ({ checkpoint }) => checkpoint.anchor?.agent ?? '',
  id: ({ checkpoint }) => checkpoint.id,
  time: ({ checkpoint }) => checkpoint.time,
};

function messageOf(stop: Stop, template: string | undefined): string {
  const field = (whole: string, name: string): string => {
    if (Object.hasOwn(FIELDS, name)) return FIELDS[name]?.(stop) ?? '';
    throw new UsageError(
      `The template has no field ${whole}.`,
      `The fields are: ${Object.keys(FIELDS)
        .map((known) => `{${known}}`)
        .join(', ')}.`,
    );
  };
  const text = stop.message.trim();
  const usual =
    (text.split('\n', 1)[0] ?? '').length > 72 ? `${headline(text, 72)}\n\n${text}` : text.replace(/\n+/, '\n\n');
  return printableLines(template?.replace(/\{(\w+)\}/g, field) ?? usual).trim() || 'An empty prompt';
}

function workToPublish(store: Store, { from, to }: PublishRequest): Checkpoint[] {
  if (from) return [from, ...lineTo(store, from.id, to.id)];
  const line = lineTo(store, undefined, to.id);
  return line.slice(line.findLastIndex(({ git }) => git?.commit !== to.git?.commit) + 1);
}

/** What is still to be published, and the commit to put it on. */
function startingPoint(store: Store, repository: UserRepository, request: PublishRequest, tip: string | undefined) {
  const { branch, from, to } = request;
  const work = workToPublish(store, request);
  if (from && work.length === 1)
    throw new Refusal('That range is empty, or runs backwards.', 'Write the older checkpoint first.');
  if (!isLocal(to) && !to.git)
    throw new Refusal(
      'That checkpoint is from elsewhere, and the commit that its work began on is not known.',
      'Restore or merge it, and publish HEAD.',
    );
  const began = repository.commitAt(work[0] ?? to);
  const last = [...store.journal.ofType('published')].find((entry) => entry.branch === branch && entry.commit === tip);
  if (last && began && !repository.contains(last.commit, began)) {
    if (repository.contains(began, last.commit)) return { base: began, began, work };
    throw new Refusal(
      `This work began on the commit ${began.slice(0, 7)}, and the branch ${branch} was published on another.`,
      'Choose another with -b, or delete that branch with git first.',
    );
  }
  if (last) {
    const fresh = lineTo(store, last.checkpoint, to.id);
    return { base: tip, began, work: from ? fresh.filter(({ id }) => work.some((own) => own.id === id)) : fresh };
  }
  if (tip && tip !== began)
    throw new Refusal(`The branch ${branch} has commits that were not published from here.`, 'Choose another with -b.');
  return { base: began, began, work };
}

export async function publishCheckpoints(project: Project, request: PublishRequest): Promise<Published> {
  const { host, store } = project;
  const { branch } = request;
  const repository = new UserRepository(host, store.project);
  const { git } = repository;
  const ref = `refs/heads/${branch}`;
  if (/^-|^HEAD$/.test(branch) || !git.attempt(['check-ref-format', ref]).ok)
    throw new Refusal(`"${branch}" cannot name a git branch.`, 'Choose another with -b.');
  if (repository.isCheckedOut(branch))
    throw new Refusal(`The branch ${branch} is checked out.`, 'Choose another with -b, and merge that with git.');
  const tip = git.commitOf(ref);
  const { base, began, work } = startingPoint(store, repository, request, tip);
  const all = stopsIn(store, work);
  // A commit holds every file, so what was uncommitted at the range's start goes in too. It gets a commit that says so.
  const earlier =
    request.from && work[0] === request.from ? [{ checkpoint: request.from, message: 'Work before this range' }] : [];
  const [env, signs] = [repository.identity(), git.ask('config', '--bool', 'commit.gpgSign') === 'true'];
  const entries: Publication[] = [];
  const commits: Published['commits'] = [];
  await withScratch(store, (scratch) => {
    const staging = new Staging(project, repository, scratch, { base, began }, takeSnapshot(project));
    let [parent, tree] = [base, base ? git.run(['rev-parse', `${base}^{tree}`]) : git.run(['mktree'], { input: '' })];
    for (const stop of [...earlier, ...(request.compact ? compacted(all) : all)] as Stop[]) {
      const [message, staged] = [
        stop === earlier[0] ? stop.message : messageOf(stop, request.template),
        staging.stage(stop.checkpoint),
      ];
      if (staged === tree) continue;
      parent = git.run(['commit-tree', ...(signs ? ['-S'] : []), ...(parent ? ['-p', parent] : []), staged], {
        input: `${message}\n`,
        env,
      });
      tree = staged;
      commits.push({ commit: parent, checkpoint: stop.checkpoint.id, subject: message.split('\n', 1)[0] ?? '' });
      entries.push({ type: 'published', checkpoint: stop.checkpoint.id, turn: stop.turn?.id, branch, commit: parent });
    }
  });
  const newest = commits.at(-1)?.commit;
  if (newest) {
    // The journal goes first. An entry whose commit never became the branch's tip means nothing.
    const pins = request.pins
      ? entries.map(({ checkpoint, commit }) => pinEntry(host, `published-${commit.slice(0, 7)}`, checkpoint))
      : [];
    await appendEntries(project, [...entries, ...pins]);
    git.run(['update-ref', '-m', 'rewind-tui publish', ref, newest, tip ?? ''], { env });
    repository.tellJujutsu();
  }
  return { branch, base: base ?? null, commits };
}
