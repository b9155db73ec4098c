import { join } from 'node:path';
import { loadConfig } from '../../../base/config/load.ts';
import { loadTier } from '../../../base/config/tiers.ts';
import { describeError, hintOf, toFailure } from '../../../base/errors.ts';
import { resolveLinks, sendLine } from '../../../base/files.ts';
import type { Host } from '../../../base/host.ts';
import { runProgram } from '../../../base/programs.ts';
import { isOlderVersion } from '../../../base/versions.ts';
import { waitFor } from '../../../base/waiting.ts';
import { findProject } from '../../../store/locations.ts';
import { openStore } from '../../../store/open-store.ts';
import { contextOf } from '../../core/context.ts';
import { killRecorder } from '../../recorder/control.ts';
import { endpointOf, lastPulse, runningRecorder } from '../../recorder/endpoint.ts';
import { recentProblems, whyNotRecorded } from '../status.ts';
import { checkHooks } from './check-hooks.ts';
import { checkStore } from './check-store.ts';
import { type Finding, fine } from './finding.ts';
import { quickChecks } from './quick-checks.ts';

const PROGRAMS = [
  {
    name: 'git',
    flag: '--version',
    oldest: '2.31',
    level: 'problem',
    without: 'Diffs, clean-up and tracked files that are ignored need it.',
  },
  {
    name: 'tmux',
    flag: '-V',
    oldest: '3.2',
    level: 'warning',
    without: 'Or start your agent with `rewind-tui run`, which needs none.',
  },
] as const;

function checkPrograms(host: Host): Finding[] {
  return PROGRAMS.map(({ name, flag, oldest, level, without }) => {
    const { ok, stdout } = runProgram(name, [flag], { env: host.env, timeout: 5000 });
    const version = /\d+\.\d+[\w.]*/.exec(stdout.toString())?.[0] ?? '';
    const advice = `Install ${name} ${oldest} or later. ${without}`;
    if (!ok) return { check: name, level, message: 'It is not installed.', advice };
    const isOld = version !== '' && isOlderVersion(version, oldest);
    return isOld
      ? { check: name, level, message: `Version ${version} is too old.`, advice }
      : fine(name, `Version ${version}.`);
  });
}

function checkConfig(host: Host, root: string | null): Finding[] {
  const check = 'Configuration';
  try {
    const { config, warnings } = loadConfig(host, root);
    loadTier(host, config.tier);
    const findings: Finding[] = warnings.map((message) => ({
      check,
      level: 'warning',
      message,
      advice: '`rewind-tui config list` shows the settings.',
    }));
    if (!config.enabled)
      findings.push({
        check,
        level: 'warning',
        message: 'Recording is off here.',
        advice: 'Run `rewind-tui config set enabled true`.',
      });
    return findings.length > 0 ? findings : [fine(check, `Tier ${config.tier}.`)];
  } catch (error) {
    const { message } = toFailure(error);
    const hint = hintOf(error);
    return [{ check, level: 'problem', message, advice: `${hint ?? ''} Until then, hooks use the defaults.`.trim() }];
  }
}

/** Any line on its FIFO makes the recorder touch its pulse file, so a line that names no call serves as a ping. */
async function checkRecorder(host: Host, root: string): Promise<Finding> {
  const check = 'Recorder';
  const recorder = runningRecorder(host, root);
  if (!recorder) return fine(check, 'Not running. The next hook starts it.');
  const endpoint = endpointOf(host, root);
  const before = lastPulse(endpoint);
  const hasPulsed = () => sendLine(join(endpoint, 'calls'), 'ping') && lastPulse(endpoint) !== before;
  if (await waitFor(hasPulsed, 2000, 20)) return fine(check, `Process ${recorder.pid} answers.`);
  const advice = 'Run `rewind-tui stop`. The next hook starts another.';
  return {
    check,
    level: 'problem',
    message: `Process ${recorder.pid} does not answer.`,
    advice,
    fix: () => killRecorder(recorder),
  };
}

function checkProject(host: Host, root: string | null): Finding[] {
  if (!root)
    return [
      {
        check: 'Project',
        level: 'warning',
        message: 'Nothing is recorded here.',
        advice: whyNotRecorded(host, resolveLinks(host.cwd)),
      },
    ];
  try {
    const store = openStore(host, root, true);
    if (!store) return [fine('Store', 'There is none yet. The first hook makes it.')];
    return checkStore(contextOf(host, store, loadConfig(host, root, () => {}).config));
  } catch (error) {
    const { message } = toFailure(error);
    const hint = hintOf(error);
    return [{ check: 'Store', level: 'problem', message, advice: hint ?? 'Check that the store can be read.' }];
  }
}

export async function examine(host: Host): Promise<Finding[]> {
  const root = findProject(host, host.cwd);
  const failures = recentProblems(host, root ?? resolveLinks(host.cwd));
  const advice = 'If this has been put right, there is nothing to do: it is shown for a week.';
  const known = quickChecks(host, root);
  const hooks = await checkHooks(host, root, known);
  return [
    ...checkPrograms(host),
    ...checkConfig(host, root),
    ...hooks,
    ...known.filter((finding) => !hooks.includes(finding)),
    ...(root ? [await checkRecorder(host, root)] : []),
    ...checkProject(host, root),
    ...failures.map((message): Finding => ({ check: 'Recent failure', level: 'warning', message, advice })),
  ];
}

/** Applies every safe fix, and examines again. `fixed` names the checks that it has put right. */
export async function mend(
  host: Host,
  findings: readonly Finding[],
): Promise<{ findings: Finding[]; fixed: string[] }> {
  const failed: Finding[] = [];
  for (const { check, fix } of findings) {
    try {
      await fix?.();
    } catch (error) {
      failed.push({
        check,
        level: 'problem',
        message: `The fix failed: ${describeError(error)}`,
        advice: 'Put that right, and run it again.',
      });
    }
  }
  const after = [...(findings.some(({ fix }) => fix) ? await examine(host) : findings), ...failed];
  const isMended = ({ check, fix }: Finding) =>
    fix && !after.some((other) => other.check === check && other.level !== 'ok');
  return { findings: after, fixed: findings.filter(isMended).map(({ check }) => check) };
}
