import type { Checkpoint } from '../../store/entries.ts';
import type { Store } from '../../store/store.ts';
import { formatAgo } from '../../system/durations.ts';
import { printableLines } from '../../system/text.ts';
import { resolveReference } from '../../timeline/references.ts';
import { storyOf } from '../../timeline/story.ts';
import { Transcripts } from '../../timeline/transcripts.ts';
import { requireStore } from '../../workspace/project.ts';
import { changesJson, patchForPeople, statLines } from '../change-format.ts';
import { checkpointJson } from '../checkpoint-format.ts';
import type { CommandSpec } from '../command.ts';

/** The journal keeps only the start of a reply, so the transcript is asked first. */
function wholeReply(store: Store, turn: Checkpoint | undefined): string | undefined {
  const last = turn?.anchor && new Transcripts(store).turnAt(turn.anchor)?.findLast(({ type }) => type === 'reply');
  return last && 'text' in last ? last.text : undefined;
}

export const show: CommandSpec<{ stat?: boolean }> = {
  usage: 'show <ref>',
  summary: "Show a checkpoint's prompt, reply and changes",
  details: 'For a prompt or a tool call, the changes are those that it went on to make.',
  examples: ['show HEAD~1', 'show k3f9 --stat'],
  options: (command) => void command.option('--stat', 'list the changed files without their diff'),
  run({ host, out, args: [reference = ''], options }) {
    const store = requireStore(host);
    const checkpoint = resolveReference(store, reference, host.now());
    const { turn, changes, ...story } = storyOf(store, checkpoint);
    const reply = wholeReply(store, turn) ?? story.reply ?? null;
    const json = checkpointJson(store, checkpoint);
    const files = changesJson(host, store, changes);
    if (options.json) return out.json({ ...json, prompt: json.prompt ?? turn?.prompt ?? null, reply, changes: files });
    const field = (label: string, text: string | null | undefined) =>
      text ? [`${out.style('dim', label.padEnd(8))}${printableLines(text).replaceAll('\n', '\n        ')}`] : [];
    const lines = [
      `${out.style('yellow', checkpoint.id)}  ${out.style('bold', checkpoint.description)}`,
      ...field(
        'when',
        `${checkpoint.time} (${formatAgo(host.now() - Date.parse(checkpoint.time))}), at ${checkpoint.trigger}`,
      ),
      ...field('session', json.session && `${json.agent} ${json.session}`),
      ...field('pins', json.pins.join(', ')),
      ...field('tags', json.tags.join(', ')),
      ...field('skipped', json.skipped.map(({ path, reason }) => `${path} (${reason})`).join('\n')),
      ...field('you', turn?.prompt),
      ...field(json.agent ?? 'reply', reply),
      '',
      ...(files.length > 0 ? statLines(out, files) : ['No files changed.']),
    ];
    const patch = options.stat ? '' : patchForPeople(host, out, store, changes);
    out.page(`${lines.join('\n')}\n${patch && `\n${patch}`}`);
  },
};
