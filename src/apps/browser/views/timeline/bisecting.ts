// Bisect from the timeline. Each run marks the row whose state it tried.
import { MINUTE } from '../../../../base/durations.ts';
import { toProjectPath } from '../../../../base/project-paths.ts';
import { count, headline, shellWord } from '../../../../base/text.ts';
import {
  type Bisected,
  type BisectProgress,
  type CheckpointId,
  type CommandRun,
  checkIn,
  Project,
  type Row,
  type Suspect,
  type Verdict,
} from '../../../../operations/index.ts';
import { describeLockfiles, describeSuspect, whyNotFound } from '../../../wording/bisect.ts';
import type { Browser } from '../../browser.ts';
import { type Line, text } from '../../text/line.ts';
import { openPicker } from '../prompt/open.ts';
import { isNamed, reveal, type WorkName } from './revealing.ts';
import { resultOf } from './steps.ts';

export interface Bisection {
  /** What it is doing, until it has ended. */
  readonly running: string | null;
  /** By the checkpoint that recorded each state. */
  readonly verdicts: ReadonlyMap<CheckpointId, Verdict>;
  /** The step, or the other work, after which it fails. */
  readonly culprit?: WorkName;
  readonly controller: AbortController;
}

const TIMEOUT = 10 * MINUTE;
const VERDICTS: Readonly<Record<Verdict, Line>> = {
  pass: [text('  ‹passes›', 'success')],
  fail: [text('  ‹fails›', 'error')],
  skip: [text('  ‹skipped›', 'muted')],
};

export function bisectLabel(bisection: Bisection | null, row: Row): Line {
  if (!bisection || row.spans.length === 0 || row.kind === 'tip') return [];
  const { culprit } = bisection;
  if (culprit && [row, ...row.steps].some((one) => isNamed(one, culprit)))
    return [text('  ‹broke it›', 'error strong')];
  const states = [...row.steps.filter(({ spans }) => spans.length > 0), row].map(
    ({ end }) => end && bisection.verdicts.get(end.id),
  );
  const verdict = states.findLast(Boolean);
  return verdict ? VERDICTS[verdict] : [];
}

const nameOf = ({ step, by }: Suspect): WorkName => ({ id: step.id, isAgents: by[0] === 'agent' });

async function report(browser: Browser, command: string, { finding, runs, lockfiles }: Bisected): Promise<void> {
  if (finding.kind !== 'found') {
    // Its hints are about the command line's options.
    const { message } = whyNotFound(finding, 'now');
    return browser.say('error', `${message} \`rewind-tui bisect\` shows its output, and takes --good and --bad.`);
  }
  if (browser.state.views.length === 0 && !browser.state.prompt) await reveal(browser, nameOf(finding.culprit));
  const found = `\`${headline(command, 60)}\` fails after ${describeSuspect(finding.culprit)} (${count(runs, 'run')}).`;
  browser.say('success', lockfiles.length > 0 ? `${found} ${describeLockfiles(lockfiles)}` : found);
}

async function bisect(browser: Browser, command: string): Promise<void> {
  const controller = new AbortController();
  const update = (change: (now: Bisection) => Partial<Bisection>): void => {
    const { bisection } = browser.state;
    if (bisection?.controller === controller) browser.set({ bisection: { ...bisection, ...change(bisection) } });
  };
  const onProgress = (progress: BisectProgress): void => {
    if (progress.kind === 'running')
      update(() => ({ running: `run ${progress.number} of \`${headline(command, 40)}\`` }));
    if (progress.kind === 'ran')
      update(({ verdicts }) => ({ verdicts: new Map(verdicts).set(progress.checkpoint.id, progress.run.verdict) }));
  };
  browser.state.bisection?.controller.abort();
  browser.set({ bisection: { running: 'making a scratch copy', verdicts: new Map(), controller } });
  try {
    const { signal } = controller;
    const bisected = await Project.open(browser.host).bisectInChild({
      command: [command],
      timeout: TIMEOUT,
      signal,
      onProgress,
    });
    const { finding } = bisected;
    browser.refresh();
    update(() => ({ running: null, culprit: finding.kind === 'found' ? nameOf(finding.culprit) : undefined }));
    if (!signal.aborted) await report(browser, command, bisected);
  } catch (error) {
    update(() => ({ running: null }));
    if (!controller.signal.aborted) browser.fail(error);
  }
}

/** These reach beyond the scratch copy, so running them again on every state could do harm. */
const HAS_OUTSIDE_EFFECTS = /\b(git|gh|rm|mv|curl|wget|ssh|scp|kill|pkill|docker|kubectl|deploy|publish|sudo)\b/;

/** Undefined if the command would look at the project itself instead of the copy. */
function commandForCopy({ command, check }: CommandRun, root: string): string | undefined {
  const [, folder] = /^cd +(?:'([^']*)'|"([^"]*)"|(\S+)) *&& */.exec(command)?.filter(Boolean) ?? [];
  const inProject = folder === undefined ? null : toProjectPath(root, folder);
  const moved =
    inProject === null
      ? command
      : command.replace(/^.*?&& */, () => (inProject ? `cd ${shellWord(inProject)} && ` : ''));
  // The status has to be the test's own, and not that of a `tail` after it.
  const bare = check?.isMasked ? moved.replace(/\s*(2>&1)?\s*\|\s*(tail|head|tee|cat)\b[^;&|\n]*$/, '') : moved;
  return bare.includes(root) ? undefined : bare;
}

export function pickCommandToBisect(browser: Browser): void {
  const { state, follower } = browser;
  const runs = state.timeline.rows.flatMap((turn) =>
    turn.steps
      .toReversed()
      .flatMap((step) => (step.run && (step.run.check || resultOf(state, turn, step) === 'failed') ? [step.run] : [])),
  );
  const tests = runs
    .filter(({ command }) => !HAS_OUTSIDE_EFFECTS.test(command))
    .flatMap((run) => commandForCopy(run, follower.root) ?? []);
  const commands = [...new Set(tests)];
  const item = (command: string, note?: string) => ({
    label: command,
    note,
    pick: () => void bisect(browser, command),
  });
  const items = commands
    .map((command) => item(command, checkIn(command)?.kind))
    .sort((a, b) => Number(!a.note) - Number(!b.note));
  openPicker(browser, 'Find the step after which this fails: ', items, (typed) => item(typed, 'as typed'));
}

export function endBisection(browser: Browser): void {
  browser.state.bisection?.controller.abort();
  browser.set({ bisection: null });
}
