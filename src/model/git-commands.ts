// What a command for the shell can do to the repository, as far as its words tell. A script that runs git is not seen.

import type { GitEffect } from '../store/entries.ts';
import { redirectsIn, writingCommandsIn } from './checks.ts';

export const ANY_EFFECT: readonly GitEffect[] = ['commits', 'branches', 'tags', 'stashes', 'pushes'];

const GIT_VERB = /\bgit(?:\s+(?:-[Cc]\s+\S+|--?[\w-]+(?:=\S+)?))*\s+([a-z][\w-]*)/g;
const ONLY_READS =
  /^(status|diff(-\w+)?|log|show(-\w+)?|blame|grep|ls-\w+|rev-(parse|list)|shortlog|describe|cat-file|check-\w+|merge-base|for-each-ref|help|version)$/;

/** A verb that is not listed, such as an alias, can do anything. */
const EFFECTS: readonly (readonly [verbs: RegExp, effects: readonly GitEffect[]])[] = [
  [/^(add|rm|mv|restore|apply|reset|clean|config|update-index|sparse-checkout|submodule|clone)$/, []],
  [/^(commit|merge|cherry-pick|revert|am)$/, ['commits']],
  [/^(checkout|switch|branch|worktree)$/, ['branches']],
  [/^rebase$/, ['commits', 'branches']],
  [/^pull$/, ['commits', 'tags']],
  [/^(fetch|remote)$/, ['branches', 'tags']],
  [/^tag$/, ['tags']],
  [/^stash$/, ['stashes', 'branches']],
  [/^push$/, ['pushes']],
];
const OTHER_TOOLS = /\bgh\s+(pr\s+(checkout|merge|create)|repo|release)\b|\b(npm|pnpm|yarn)\s+version\b|\bjj\s/;
const GIT_OR_SYNTAX = /^((if|then|else|!) +)*(git |([})]|fi)\s*$)/;
const BRINGS_LINES = /^(checkout|switch|stash|merge|rebase|pull|cherry-pick|reset|restore|revert|sparse-checkout)$/;

function onlyBringsLines(line: string, verbs: readonly string[]): boolean {
  if (verbs.includes('apply') || !verbs.some((verb) => BRINGS_LINES.test(verb))) return false;
  if (redirectsIn(line).some((target) => target !== '' && !target.startsWith('/'))) return false;
  return writingCommandsIn(line).every((command) => GIT_OR_SYNTAX.test(command));
}

/** Undefined for a command that does not visibly change the repository. */
export function gitEffectsOf(line: string): GitEffect[] | undefined {
  if (OTHER_TOOLS.test(line)) return [...ANY_EFFECT];
  const verbs = Array.from(line.matchAll(GIT_VERB), ([, verb = '']) => verb).filter((verb) => !ONLY_READS.test(verb));
  const effects = new Set(verbs.flatMap((verb) => EFFECTS.find(([known]) => known.test(verb))?.[1] ?? ANY_EFFECT));
  const namesGitFolder = /\.git\b/.test(line);
  if (namesGitFolder) effects.add('branches').add('tags').add('stashes');
  if (onlyBringsLines(line, verbs)) effects.add('brings');
  return verbs.length > 0 || namesGitFolder ? [...effects] : undefined;
}
