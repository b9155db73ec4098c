// What may come next on a command line.

import type { Command } from 'commander';
import { SETTING_KEYS } from '../../base/config/settings.ts';
import { BUILT_IN_TIERS } from '../../base/config/tiers.ts';
import type { Host } from '../../base/host.ts';
import { headline, shellWord } from '../../base/text.ts';
import { AGENT_NAMES, Project, shortId } from '../../operations/index.ts';

type Candidate = readonly [word: string, about: string];

const REFERENCES_OFFERED = 15;
const TAKE_REFERENCES = ['--from', '--at', '--good', '--bad'];
const plain = (words: Iterable<string>): Candidate[] => Array.from(words, (word) => [word, '']);

function references(project: Project): Candidate[] {
  const { pins, branches, worktrees } = project.names();
  return [
    ['HEAD', 'the newest checkpoint'],
    ['git:HEAD', "your repository's last commit"],
    ...pins.map(({ name }): Candidate => [name, 'a pin']),
    ...(branches.length > 1 ? branches : []).map(({ name }): Candidate => [name, 'a branch']),
    ...worktrees.map(({ name }): Candidate => [`ws:${name}`, 'a worktree']),
    ...project
      .log({}, REFERENCES_OFFERED)
      .map(({ checkpoint }): Candidate => [shortId(checkpoint.id), headline(checkpoint.description, 60)]),
  ];
}

const sessions = (project: Project): Candidate[] =>
  project.conversations().map(({ id, firstPrompt }) => [id, headline(firstPrompt ?? '', 60)]);

function argumentsFor(host: Host, command: Command, before: readonly string[]): Candidate[] {
  const typed = [command.name(), ...before.filter((word) => !word.startsWith('-'))].join(' ');
  const option = command.options.find(({ long, required }) => required && long && long === before.at(-1));
  const project = Project.find(host);
  const names = (list: readonly { readonly name: string }[] = []) => plain(list.map(({ name }) => name));
  if (option?.long === '--agent') return plain(AGENT_NAMES);
  if (option?.long === '--tier') return plain(BUILT_IN_TIERS.keys());
  if (option?.long === '--since' || option?.long === '--until') return plain(['today', 'yesterday', '1h', '1d']);
  if (option?.long === '--session') return project ? sessions(project) : [];
  if (option && !TAKE_REFERENCES.includes(option.long ?? '')) return plain(option.argChoices ?? []);
  if (option || /^(show|restore|revert|pin|publish|export|diff( \S+)?|branch (merge|pick|create \S+))$/.test(typed))
    return project ? references(project) : [];
  if (/^branch (switch|delete)$/.test(typed)) return names(project?.names().branches);
  if (/^worktree (switch|remove)$/.test(typed)) return names(project?.names().worktrees);
  if (typed === 'unpin') return names(project?.names().pins);
  if (/^config (get|set|unset)$/.test(typed)) return plain(SETTING_KEYS);
  return typed === command.name() ? plain(FIRST_WORDS.get(command) ?? []) : [];
}

/** The words that may come first after a command, such as `branch create`. */
export const FIRST_WORDS = new WeakMap<Command, readonly string[]>();

/** `words` follow the program's name, and the last is the one being typed. With none found, the shell offers files. */
export function completions(host: Host, program: Command, words: readonly string[]): Candidate[] {
  const [current = '', before] = [words.at(-1), words.slice(0, -1)];
  const at = before.findIndex((word, index) => !word.startsWith('-') && before[index - 1] !== '-C');
  const command = program.commands.find((known) => [known.name(), ...known.aliases()].includes(before[at] ?? ''));
  if (before.includes('--') || before.at(-1) === '-C') return [];
  let candidates: Candidate[];
  if (current.startsWith('-'))
    candidates = (command ?? program).options.map(({ long, short, description }) => [long ?? short ?? '', description]);
  else if (command) candidates = argumentsFor(host, command, before.slice(at + 1));
  else candidates = program.commands.map((known) => [known.name(), known.summary()]);
  // A name that a shell would have to quote is left out: it would be typed into the command line as it is.
  return candidates.filter(
    ([word]) => word.toLowerCase().startsWith(current.toLowerCase()) && shellWord(word) === word,
  );
}
