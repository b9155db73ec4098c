// Whether the installed hooks work, found out by running one.

import fs from 'node:fs';
import { dirname, join } from 'node:path';
import type { Adapter } from '../../../adapters/agents/adapter.ts';
import type { HookAbility, Installation, InstallScope, Trial } from '../../../adapters/agents/installer.ts';
import { ADAPTERS } from '../../../adapters/agents/registry.ts';
import { describeError } from '../../../base/errors.ts';
import { makePrivateFolder, readIfFile, resolveLinks, temporaryName } from '../../../base/files.ts';
import { dataFolder, type Host, runtimeFolder, tildePath } from '../../../base/host.ts';
import { runProgram } from '../../../base/programs.ts';
import { openStore } from '../../../store/open-store.ts';
import { readProblems } from '../../../store/problems.ts';
import { applyInstall, findAgents, planInstall, scopesAt } from '../install.ts';
import { installLauncher, launcherFiles } from '../launcher.ts';
import { type Finding, fine } from './finding.ts';

/**
 * Runs an installed line on a throwaway project. It gets a data folder of its own, with a copy of the installed launcher,
 * so that no store of the user's is touched. Returns why it failed, or null.
 */
function tryHook(host: Host, trialIn: (project: string) => Trial): string | null {
  const folder = join(resolveLinks(runtimeFolder(host)), temporaryName());
  const cwd = join(folder, 'project');
  const env = {
    PATH: host.env.PATH,
    HOME: host.home,
    XDG_DATA_HOME: join(folder, 'data'),
    XDG_CONFIG_HOME: join(folder, 'config'),
  };
  const trial = { ...host, cwd, env };
  try {
    for (const path of [join(cwd, '.git'), dataFolder(trial)]) makePrivateFolder(path);
    fs.writeFileSync(join(cwd, '.rewind.json'), '{ "recorder": { "enabled": false } }');
    for (const [name, file] of Object.entries(launcherFiles(host))) {
      const content = readIfFile(file);
      if (!content) return `${tildePath(host, file)} is missing`;
      fs.writeFileSync(launcherFiles(trial)[name as 'script' | 'pointer'], content);
    }
    const { command, input } = trialIn(cwd);
    runProgram('/bin/sh', ['-c', command], { env, cwd, input, timeout: 10_000 });
    return openStore(trial, cwd)?.summary().checkpoints
      ? null
      : (readProblems(trial, cwd).at(-1)?.message ?? 'it could not start Node or the package');
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

const LACKING: Readonly<Record<HookAbility, string>> = {
  notes: 'tell the model or you what a rewind took back',
  permission: "keep your edits during a permission dialog apart from the agent's",
};

const initCommand = (scope: InstallScope): string => `rewind-tui init${scope ? ' --scope project' : ''}`;

function checkByTrial(
  host: Host,
  check: string,
  adapter: Adapter,
  found: Installation & { state: 'installed' },
): Finding {
  const { file, scope, lacks, trialIn } = found;
  const failure = tryHook(host, trialIn);
  if (!failure && lacks.length > 0) {
    // There is no fix, because an agent may stop running a changed hook until the user has approved it.
    return {
      check,
      level: 'warning',
      message: `They record, but are from an earlier release, and cannot ${lacks.map((ability) => LACKING[ability]).join(', or ')}.`,
      advice: `Run \`${initCommand(scope)}\` to upgrade them. ${adapter.installer.nextStepAfterUpgrade ?? ''}`.trim(),
    };
  }
  if (!failure)
    return fine(check, `Installed in ${tildePath(host, dirname(file))}, and a trial run took a checkpoint.`);
  return {
    check,
    level: 'problem',
    message: `A trial run took no checkpoint: ${failure.replace(/\.$/, '')}.`,
    advice: 'Run `rewind-tui init` again. If you have edited the hook line, run `rewind-tui uninstall` first.',
    fix: () => installLauncher(host),
  };
}

/** Null for an agent that the user does not have. */
function checkAgent(host: Host, adapter: Adapter, root: string | null, isPresent: boolean): Finding | null {
  const check = `${adapter.title} hooks`;
  const found = adapter.installer.inspect(host, scopesAt(root));
  switch (found.state) {
    case 'absent':
      if (!isPresent) return null;
      return { check, level: 'warning', message: 'They are not installed.', advice: 'Run `rewind-tui init`.' };
    case 'disabled':
      return {
        check,
        level: 'problem',
        message: `"${found.setting}" in ${tildePath(host, found.file)} turns all hooks off.`,
        advice: 'Remove that setting.',
      };
    case 'incomplete':
      return {
        check,
        level: 'problem',
        message: 'Some events have no hook.',
        advice: `Run \`${initCommand(found.scope)}\`.`,
        fix: () => applyInstall(host, planInstall(host, [adapter], found.scope)),
      };
    case 'filtered':
      return {
        check,
        level: 'warning',
        message: `The matcher for ${found.event} in ${tildePath(host, found.file)} has been changed, so events may be missed.`,
        advice: 'Unless you meant that, run `rewind-tui uninstall` and `rewind-tui init`.',
      };
    case 'installed':
      return checkByTrial(host, check, adapter, found);
  }
}

export function checkHooks(host: Host, root: string | null): Finding[] {
  const present = findAgents(host);
  const findings = ADAPTERS.flatMap((adapter): Finding | Finding[] => {
    try {
      return checkAgent(host, adapter, root, present.includes(adapter)) ?? [];
    } catch (error) {
      return [
        {
          check: `${adapter.title} hooks`,
          level: 'problem',
          message: describeError(error),
          advice: 'Then run `rewind-tui doctor` again.',
        },
      ];
    }
  });
  const none: Finding = {
    check: 'Hooks',
    level: 'warning',
    message: 'No supported agent was found.',
    advice: 'Without one, use `rewind-tui start --watch`.',
  };
  return findings.length > 0 ? findings : [none];
}
