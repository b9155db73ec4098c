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
const BRINGS_NEW_LINES =
  /\bgit\b[^;&|\n]* (stash +(pop|apply)|merge|rebase|pull|cherry-pick|(checkout|switch)(?! +(-q +)?-q?[bBcC]))(\s|$)/;
const GIT_OR_SYNTAX = /^((if|then|else|!) +)*(git |([})]|fi)\s*$)/;
const BRINGS_LINES = /^(checkout|switch|stash|merge|rebase|pull|cherry-pick|reset|restore|revert|sparse-checkout)$/;

function bringingOf(line: string, verbs: readonly string[]): GitEffect | undefined {
  if (verbs.includes('apply') || !verbs.some((verb) => BRINGS_LINES.test(verb))) return undefined;
  const writesFile = redirectsIn(line).some((target) => target !== '' && !target.startsWith('/'));
  if (!writesFile && writingCommandsIn(line).every((command) => GIT_OR_SYNTAX.test(command))) return 'brings';
  return BRINGS_NEW_LINES.test(line) ? 'may-bring' : undefined;
}

const changingVerbsIn = (line: string): string[] =>
  Array.from(line.matchAll(GIT_VERB), ([, verb = '']) => verb).filter((verb) => !ONLY_READS.test(verb));

/** It runs git, but only to record files. So none of the lines that it writes have come out of git. */
export function onlyRecords(line: string): boolean {
  const verbs = changingVerbsIn(line);
  const isWhole = !OTHER_TOOLS.test(line) && !line.endsWith('…');
  return isWhole && verbs.length > 0 && verbs.every((verb) => /^(add|rm|commit|tag|push)$/.test(verb));
}

/** Undefined for a command that does not visibly change the repository. */
export function gitEffectsOf(line: string): GitEffect[] | undefined {
  if (OTHER_TOOLS.test(line)) return [...ANY_EFFECT];
  const verbs = changingVerbsIn(line);
  const effects = new Set(verbs.flatMap((verb) => EFFECTS.find(([known]) => known.test(verb))?.[1] ?? ANY_EFFECT));
  const namesGitFolder = /\.git\b/.test(line);
  if (namesGitFolder) effects.add('branches').add('tags').add('stashes');
  const bringing = bringingOf(line, verbs);
  if (bringing) effects.add(bringing);
  return verbs.length > 0 || namesGitFolder ? [...effects] : undefined;
}

const lettersOf = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** Whether a command spells out a commit's subject. A hook may have added to either end of that. */
export function namesSubject(line: string, subject: string): boolean {
  const [command, letters] = [lettersOf(line), lettersOf(subject)];
  return letters !== '' && [letters.slice(0, 16), letters.slice(-10)].some((part) => command.includes(part));
}

export interface Committing {
  /** How many commits its `git commit`s can make. */
  readonly most: number;
  /** It spells out the message of each. */
  readonly isSpeltOut: boolean;
}

export function committingOf(line: string): Committing {
  const verbs = Array.from(line.matchAll(GIT_VERB), (match) => ({
    verb: match[1] ?? '',
    rest: line.slice(match.index + match[0].length),
  }));
  const isUnknown = ({ verb }: { verb: string }) =>
    !ONLY_READS.test(verb) && !EFFECTS.some(([known]) => known.test(verb));
  const isOpen = verbs.length === 0 || OTHER_TOOLS.test(line) || /[;\n] *do\s|\bxargs\s|--continue|…$/.test(line);
  const commits = verbs.filter(({ verb }) => verb === 'commit');
  if (isOpen || (commits.length === 0 && verbs.some(isUnknown))) return { most: Infinity, isSpeltOut: false };
  const hasMessage = ({ rest }: { rest: string }) =>
    /^[^;&|\n]* (-\w*m|--message)[ =]*("\$\(cat <<|'|"[^"$`]*"|\w)/.test(rest);
  return { most: commits.length, isSpeltOut: commits.every(hasMessage) };
}

/** The short names that the pushes of a command have, and whether they take tags along. Undefined if it does not push. */
export function pushOf(line: string): { readonly words: string[]; readonly hasTags: boolean } | undefined {
  const rests = Array.from(line.matchAll(/\bgit\b[^;&|\n]*? push\b([^;&|\n]*)/g), ([all, rest = '']) =>
    / stash /.test(all) ? [] : [rest],
  ).flat();
  const words = rests.flatMap((rest) => rest.split(/[\s:+'"]+/));
  return rests.length > 0 ? { words, hasTags: words.some((word) => /^--(follow-)?tags$/.test(word)) } : undefined;
}
