// The flags that the commands which change files share, and what they ask for.

import { type Command, Option } from 'commander';
import { UsageError } from '../../base/errors.ts';
import type {
  CheckpointId,
  ExecutionOptions,
  Halves,
  Project,
  RestoreRequest,
  RestoreScope,
} from '../../operations/index.ts';
import type { Invocation } from './command.ts';
import { repeatable } from './command.ts';

export interface ConfirmOptions {
  readonly session?: string;
  readonly yes?: boolean;
  readonly dryRun?: boolean;
  readonly force?: boolean;
  readonly resume: boolean;
  readonly onlyAgent?: boolean;
  readonly everything?: boolean;
  readonly message?: string;
  readonly except?: readonly string[];
  readonly include?: readonly string[];
  readonly git?: boolean;
}

export interface RestoreOptions extends ConfirmOptions {
  readonly code?: boolean;
  readonly conversation?: boolean;
  readonly inPlace?: boolean;
}

export function scopeOptions(command: Command): void {
  command
    .addOption(new Option('--only-agent', "take back only that conversation's changes").conflicts('everything'))
    .option('--everything', "take back everyone's changes");
  confirmOptions(command);
}

export function confirmOptions(command: Command): void {
  command
    .option('--session <id>', 'the conversation that it is for')
    .option('--no-resume', 'do not stop or restart the agent')
    .option('--force', 'go on during a git merge, under a busy agent that cannot be restarted, or over pushed commits')
    .option('-y, --yes', 'do not ask')
    .option('--dry-run', 'stop after showing the plan');
}

/** For the commands that take back the agent's work. */
export function takingBackOptions(command: Command): void {
  command
    .option('-m, --message <reason>', 'tell the agent why, with your next prompt')
    .option('--except <path>', 'leave this file or folder as it is; may be repeated', repeatable)
    .option(
      '--include <path>',
      'take back the private files here too, whoever changed them; may be repeated',
      repeatable,
    )
    .option(
      '--git',
      'take back all that can be of what the steps did in git, fetching if need be, and rebuild a deleted .git',
    );
}

export function restoreOptions(command: Command): void {
  command
    .addOption(new Option('--code', 'only the files').conflicts(['conversation', 'inPlace']))
    .addOption(
      new Option('--conversation', 'only the conversation').conflicts([
        'onlyAgent',
        'everything',
        'except',
        'include',
        'git',
      ]),
    )
    .option('--in-place', 'cut the transcript itself, after a backup, instead of making a new session');
  takingBackOptions(command);
  command.option('--no-git', 'leave .git alone');
  scopeOptions(command);
}

export function scopeOf({ onlyAgent, everything }: ConfirmOptions): RestoreScope | undefined {
  if (onlyAgent) return 'agent';
  return everything ? 'everything' : undefined;
}

export function gitReachOf({ git, everything }: ConfirmOptions): ExecutionOptions['git'] {
  if (git === undefined) return undefined;
  if (!git) return 'none';
  return everything ? 'all' : 'steps';
}

function halvesOf({ code, conversation, inPlace }: RestoreOptions): Halves | undefined {
  if (code) return 'code';
  if (conversation) return 'conversation';
  return inPlace ? 'both' : undefined;
}

export function restoreRequest(
  { paths, options }: Invocation<RestoreOptions>,
  project: Project,
  target: CheckpointId,
): RestoreRequest {
  const { conversation, inPlace } = options;
  if (paths.length > 0 && (conversation || inPlace))
    throw new UsageError('Paths restore code alone.', 'Leave out the paths, or the conversation flag.');
  return {
    kind: 'restore',
    target,
    halves: halvesOf(options),
    scope: scopeOf(options),
    inPlace,
    paths: project.paths(paths),
  };
}
