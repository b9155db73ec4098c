// Whether the installed hooks work, found out by running one.
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import type { Adapter } from '../../../adapters/agents/adapter.ts';
import { objectOf } from '../../../adapters/agents/payload.ts';
import { ADAPTERS } from '../../../adapters/agents/registry.ts';
import { describeError } from '../../../base/errors.ts';
import { makePrivateFolder, readIfFile, resolveLinks, temporaryName } from '../../../base/files.ts';
import { dataFolder, type Host, runtimeFolder, tildePath } from '../../../base/host.ts';
import { JsonDocument } from '../../../base/json-document.ts';
import { runProgram } from '../../../base/programs.ts';
import { openStore } from '../../../store/open-store.ts';
import { readProblems } from '../../../store/problems.ts';
import { findOurs, oursIn } from '../hook-entries.ts';
import { applyInstall, findAgents, isChanged, planInstall } from '../install.ts';
import { installLauncher, launcherFiles } from '../launcher.ts';
import { type Finding, fine } from './finding.ts';

/**
 * Runs an installed line on a throwaway project. It gets a data folder of its own, with a copy of the installed launcher,
 * so that no store of the user's is touched. Returns why it failed, or null.
 */
function tryHook(host: Host, command: string): string | null {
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
    const input = JSON.stringify({ hook_event_name: 'SessionStart', session_id: 'doctor', cwd });
    runProgram('/bin/sh', ['-c', command], { env, cwd, input, timeout: 10_000 });
    return openStore(trial, cwd)?.summary().checkpoints
      ? null
      : (readProblems(trial, cwd).at(-1)?.message ?? 'it could not start Node or the package');
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

function checkAgent(host: Host, adapter: Adapter, root: string | null, isPresent: boolean): Finding[] {
  const check = `${adapter.title} hooks`;
  const tables = [...new Set([null, root])].flatMap((scope) =>
    adapter.settings.tables(host, scope).map(({ file, path }) => ({ scope, path, document: JsonDocument.read(file) })),
  );
  const installed = tables.filter(({ document, path }) => findOurs(document, path).length > 0);
  const [first] = installed;
  if (!first)
    return isPresent
      ? [{ check, level: 'warning', message: 'They are not installed.', advice: 'Run `rewind-tui init`.' }]
      : [];

  const disabler = tables.flatMap(({ document }) =>
    ['disableAllHooks', 'hooksDisabled']
      .filter((key) => document.get([key]) === true)
      .map((key) => ({ key, document })),
  )[0];
  if (disabler) {
    return [
      {
        check,
        level: 'problem',
        message: `"${disabler.key}" in ${tildePath(host, disabler.document.file)} turns all hooks off.`,
        advice: 'Remove that setting.',
      },
    ];
  }
  const missing = planInstall(host, [adapter], first.scope);
  if (missing.some(isChanged)) {
    const advice = `Run \`rewind-tui init${first.scope ? ' --scope project' : ''}\`.`;
    return [
      { check, level: 'problem', message: 'Some events have no hook.', advice, fix: () => applyInstall(host, missing) },
    ];
  }
  const edited = adapter.settings.slots(host, first.scope, JsonDocument.read).find(({ file, path, matcher }) => {
    const document = JsonDocument.read(file);
    return oursIn(document, path).every(
      (hook) => (document.get([...hook.slice(0, -2), 'matcher']) || '') !== (matcher ?? ''),
    );
  });
  if (edited) {
    const message = `The matcher for ${edited.path.at(-1)} in ${tildePath(host, edited.file)} has been changed, so events may be missed.`;
    return [
      {
        check,
        level: 'warning',
        message,
        advice: 'Unless you meant that, run `rewind-tui uninstall` and `rewind-tui init`.',
      },
    ];
  }
  const [hook = []] = findOurs(first.document, first.path);
  const failure = tryHook(host, String(objectOf(first.document.get(hook)).command));
  if (!failure)
    return [
      fine(check, `Installed in ${tildePath(host, dirname(first.document.file))}, and a trial run took a checkpoint.`),
    ];
  return [
    {
      check,
      level: 'problem',
      message: `A trial run took no checkpoint: ${failure.replace(/\.$/, '')}.`,
      advice: 'Run `rewind-tui init` again. If you have edited the hook line, run `rewind-tui uninstall` first.',
      fix: () => installLauncher(host),
    },
  ];
}

export function checkHooks(host: Host, root: string | null): Finding[] {
  const present = findAgents(host);
  const findings = ADAPTERS.flatMap((adapter): Finding[] => {
    try {
      return checkAgent(host, adapter, root, present.includes(adapter));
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
