// Whether the installed hooks work, found out by running one.

import { dirname } from 'node:path';
import type { Adapter } from '../../../adapters/agents/adapter.ts';
import type { Installation } from '../../../adapters/agents/installer.ts';
import { ADAPTERS } from '../../../adapters/agents/registry.ts';
import { loadConfig } from '../../../base/config/load.ts';
import { describeError } from '../../../base/errors.ts';
import { type Host, tildePath } from '../../../base/host.ts';
import { applyInstall, findAgents, hasHooks, planInstall, scopesAt } from '../install.ts';
import { installLauncher } from '../launcher.ts';
import { checkMod } from './check-mod.ts';
import { hooksCheck, initCommand } from './check-settings.ts';
import { type Finding, fine } from './finding.ts';
import { type TrialFailure, tryHook } from './trial.ts';

const REINSTALL = 'Run `rewind-tui init` again.';
const WITHOUT_RECORDER = 'To do without it, run `rewind-tui config set recorder.enabled false`.';

function describeFailure(failure: TrialFailure): Pick<Finding, 'level' | 'message' | 'advice'> {
  if (failure.kind === 'hangs')
    return {
      level: 'problem',
      message: 'A trial run did not end, so each hook holds up the agent.',
      advice: `${REINSTALL} The recorder may be the cause. ${WITHOUT_RECORDER}`,
    };
  const because = (usual: string) => `${(failure.cause ?? usual).replace(/\.$/, '')}.`;
  if (failure.kind === 'no-checkpoint')
    return {
      level: 'problem',
      message: `A trial run took no checkpoint: ${because('it could not start Node or the package')}`,
      advice: REINSTALL,
    };
  const message =
    failure.kind === 'no-recorder'
      ? `A trial run took a checkpoint, but no recorder started: ${because('it gave no reason')}`
      : `A trial run took a checkpoint, but not through the recorder: ${because('the launcher could not hand the event over')}`;
  return { level: 'warning', message, advice: `Hooks are slow until that is put right. ${WITHOUT_RECORDER}` };
}

async function checkByTrial(
  host: Host,
  adapter: Adapter,
  found: Installation & { state: 'installed' },
  withRecorder: boolean,
): Promise<Finding> {
  const { file, scope, differs, trialIn } = found;
  const check = hooksCheck(adapter);
  const failure = await tryHook(host, trialIn, withRecorder);
  if (failure) return { check, ...describeFailure(failure), fix: () => installLauncher(host) };
  if (differs.length > 0) {
    // There is no fix, because an agent may stop running a changed hook until the user has approved it.
    return {
      check,
      level: 'warning',
      message: `They record, but differ from those that this version installs (${differs.join(', ')}), so events or notes may be missed.`,
      advice: `Run \`${initCommand(scope)}\` to rewrite them. ${adapter.installer.nextStepAfterUpgrade ?? ''}`.trim(),
    };
  }
  const paths = withRecorder ? ', both directly and through a recorder' : '';
  return fine(check, `Installed in ${tildePath(host, dirname(file))}, and a trial run took a checkpoint${paths}.`);
}

/** Null for an agent that the user does not have. */
async function checkAgent(
  host: Host,
  adapter: Adapter,
  root: string | null,
  isPresent: boolean,
): Promise<Finding | null> {
  const check = hooksCheck(adapter);
  const found = adapter.installer.inspect(host, scopesAt(root));
  switch (found.state) {
    case 'absent': {
      const message = `They are not installed in ${tildePath(host, adapter.installer.homeFolder(host))}.`;
      return isPresent ? { check, level: 'warning', message, advice: 'Run `rewind-tui init`.' } : null;
    }
    case 'incomplete':
      return {
        check,
        level: 'problem',
        message: 'Some events have no hook.',
        advice: `Run \`${initCommand(found.scope)}\`.`,
        fix: () => applyInstall(host, planInstall(host, [adapter], found.scope)),
      };
    case 'installed':
      return checkByTrial(host, adapter, found, loadConfig(host, root, () => {}).config['recorder.enabled']);
  }
}

/**
 * `known` is what the quick checks have found. A trial runs the line itself, so it would pass even for hooks that the
 * agent's settings turn off. So an agent with a known cause of failure gets no trial.
 */
export async function checkHooks(host: Host, root: string | null, known: readonly Finding[]): Promise<Finding[]> {
  const present = findAgents(host);
  const findings: Finding[] = [];
  for (const adapter of ADAPTERS) {
    const check = hooksCheck(adapter);
    const own = known.filter((finding) => finding.check === check);
    findings.push(...own);
    if (own.some(({ level, isSymptom }) => level === 'problem' && !isSymptom)) continue;
    try {
      const finding = await checkAgent(host, adapter, root, present.includes(adapter));
      if (finding && (finding.level !== 'ok' || own.length === 0)) findings.push(finding);
      if (hasHooks(host, adapter, root, () => {})) findings.push(...checkMod(host, adapter, root));
    } catch (error) {
      findings.push({
        check,
        level: 'problem',
        message: describeError(error),
        advice: 'Then run `rewind-tui doctor` again.',
      });
    }
  }
  const none: Finding = {
    check: 'Hooks',
    level: 'warning',
    message: 'No supported agent was found.',
    advice: 'Without one, use `rewind-tui start --watch`.',
  };
  return findings.length > 0 ? findings : [none];
}
