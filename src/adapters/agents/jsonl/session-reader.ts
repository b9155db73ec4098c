import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { dirname, join, relative } from 'node:path';
import type { Host } from '../../../base/host.ts';
import { headline } from '../../../base/text.ts';
import { packTranscript } from '../../../store/archives.ts';
import { type Anchor, type SessionRef, withoutOrigin } from '../../../store/entries.ts';
import { sessionId } from '../../../store/ids.ts';
import type { ObjectId } from '../../../store/object-id.ts';
import type { ObjectStore } from '../../../store/store.ts';
import type { ForkOptions, Moment, Secrets, SessionReader } from '../conversation-store.ts';
import type { Utterance } from '../turn.ts';
import { findPosition } from './anchors.ts';
import { type Cut, checkCut, cutAt } from './cut.ts';
import { blocksText, folderOfSessions, replacing, type TranscriptFormat } from './format.ts';
import { readTurn } from './read-turn.ts';
import { Redaction } from './redact.ts';
import { stateFilesAt, writeStateFiles } from './state-files.ts';
import { Transcript } from './transcript.ts';
import { writeCut } from './write-cut.ts';

/** A new session's file goes beside that of the one before it. One from elsewhere has no such file here. */
export function nameNewSession(
  format: TranscriptFormat,
  host: Host,
  project: string,
  previous: SessionRef,
): SessionRef {
  const session = sessionId(randomUUID());
  const usual = format.fileFor(host, project, session);
  const name = relative(folderOfSessions(format, usual), usual);
  const transcript = previous.transcript ? join(folderOfSessions(format, previous.transcript), name) : usual;
  return { agent: previous.agent, session, transcript };
}

export class JsonlSessionReader implements SessionReader {
  readonly session: SessionRef;
  readonly location: string;
  readonly #transcript: Transcript;

  /** `file` is the session's own, or one of our copies of it. */
  constructor(format: TranscriptFormat, session: SessionRef, file: string) {
    this.session = session;
    this.location = file;
    this.#transcript = new Transcript(format, file);
  }

  refresh(): boolean {
    if (!fs.existsSync(this.location)) return false;
    this.#transcript.refresh();
    return true;
  }

  turnAt(anchor: Anchor): Utterance[] | null {
    return readTurn(this.#transcript, anchor);
  }

  momentAt(anchor: Anchor): Moment | null {
    const transcript = this.#transcript;
    const position = findPosition(transcript, anchor);
    if (!position) return null;
    const cut = cutAt(transcript, position);
    checkCut(cut, position, this.session);
    const { isEmpty, kept } = cut;
    const lastSaid = transcript.lastMessage(undefined, ({ kind }) => kind !== 'other');
    return {
      nextPrompt: position.prompt && (position.prompt.typed ?? blocksText(transcript.blocks(position.prompt))),
      lostAttachments: position.prompt?.attachments || undefined,
      isEmpty,
      isLatest: !lastSaid || kept.includes(lastSaid),
    };
  }

  lastMessage(): string | undefined {
    return this.#transcript.lastMessage(undefined, ({ id }) => id !== undefined)?.id;
  }

  hasNoPromptAfter(message: string | undefined): boolean {
    const index = message ? this.#transcript.byId(message)?.index : -1;
    return index !== undefined && !this.#transcript.firstAfter(index, ({ kind }) => kind === 'prompt');
  }

  async fork(host: Host, anchor: Anchor, { project, foreignRoot, mode = '' }: ForkOptions): Promise<SessionRef> {
    const { format } = this.#transcript;
    const cut = this.cutAt(anchor);
    const created = nameNewSession(format, host, project, this.#sessionAt(anchor));
    const needsFile = !cut.isEmpty || (format.keepsEmptySessions && cut.kept.length > 0);
    if (!needsFile) return created;

    const original = { ...this.session, session: withoutOrigin(this.session.session) };
    const lastMessage = cut.kept.findLast(({ id, kind }) => id !== undefined && kind !== 'side')?.id;
    const edits = format.fork(original, created, this.#forkTitle(), lastMessage, foreignRoot ? undefined : mode);
    const replacements = [...(edits.replacements ?? [])];
    if (foreignRoot) replacements.push(replacing(foreignRoot, project));
    if (foreignRoot || format.modesWithGrants?.includes(mode) === false)
      replacements.push(...(format.withoutGrants ?? []));
    writeStateFiles(format, created, stateFilesAt(cut, original));
    writeCut(cut, created.transcript, {
      ...edits,
      sidecars: [...(edits.sidecars ?? []), ...((!foreignRoot && format.sidecars?.(cut, original, created)) || [])],
      replacements,
      dropsThinking: !!foreignRoot && foreignRoot !== project,
    });
    return created;
  }

  export(into: ObjectStore, secrets?: Secrets): ObjectId {
    const { format, file } = this.#transcript;
    return packTranscript(into, file, undefined, secrets && new Redaction(format, secrets).edit).tree;
  }

  /** Call this only with an anchor for which `momentAt` has found a moment. */
  cutAt(anchor: Anchor): Cut {
    const position = findPosition(this.#transcript, anchor);
    if (!position) throw new Error(`That moment is not in the transcript ${this.location}.`);
    return cutAt(this.#transcript, position);
  }

  /** An agent may move a session's file as it changes folder. A fork belongs where the file was at its anchor. */
  #sessionAt({ transcript }: Anchor): SessionRef {
    const isInSameHome = dirname(dirname(transcript)) === dirname(dirname(this.session.transcript));
    return isInSameHome ? { ...this.session, transcript } : this.session;
  }

  #forkTitle(): string {
    const first = this.#transcript.lines.find(({ kind }) => kind === 'prompt');
    return first ? `Rewind of: ${headline(blocksText(this.#transcript.blocks(first)), 60)}` : 'Rewind';
  }
}
