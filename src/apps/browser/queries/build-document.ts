import type { BlameLine, Checkpoint, CheckpointId, Item, TurnReport, Utterance } from '../../../operations/index.ts';
import { describeVanished } from '../../wording/private.ts';
import { totalsOf } from '../../wording/report.ts';
import { conversationSection } from '../documents/conversation.ts';
import { diffSections, fileList } from '../documents/diff-document.ts';
import { type Section, sectionOfLines } from '../documents/document.ts';
import { fileSection } from '../documents/file-version.ts';
import { recordedEdits, stepOpening, turnOpening } from '../documents/preview.ts';
import { reportLines } from '../documents/report-lines.ts';
import { reviewSections } from '../documents/review-document.ts';
import type { DocumentSpec, PreviewSpec, TurnSource } from '../documents/spec.ts';
import { type Line, paragraph } from '../text/line.ts';
import type { ChangeReader } from './changes.ts';
import type { OpenReview } from './open-review.ts';

export interface Readers {
  readonly changes: ChangeReader;
  readonly review: OpenReview | undefined;
  said(turn: TurnSource): Utterance[] | null;
  report(turn: CheckpointId): TurnReport;
  blame(path: string, at: Checkpoint): { readonly item: Item; readonly lines: readonly BlameLine[] };
}

const PREVIEW_OPTIONS = { context: 2, wrap: false, sideBySide: false, left: 0 };

/** Where there is a diff to show, the words get a third of the rows. */
function wordsOf(spec: PreviewSpec, hasDiff: boolean, { said }: Readers, width: number): Line[] {
  const { turn, step, height } = spec;
  const room = hasDiff ? Math.min(10, Math.floor(height / 3)) : height;
  if (step) return stepOpening(spec, turn && (step.run || step.isLatest) ? said(turn) : null, room, width);
  return turn ? turnOpening(turn, () => said(turn), room, { height, width }) : [];
}

function reportOf({ report: whose, height }: PreviewSpec, readers: Readers, width: number): Line[] {
  if (!whose) return [];
  const report = readers.report(whose.turn);
  const flags = report.flags.filter(({ step }) => whose.step === undefined || step === whose.step);
  const totals = whose.step ? [] : totalsOf(report);
  // The number of files alone would only repeat the row.
  const isOfNote = totals.length > (report.files ? 1 : 0) || flags.length > 0;
  return reportLines(isOfNote ? totals : [], flags, width, Math.max(3, height >> 1));
}

function fileSections({ path, at, showsPrivate, width }: DocumentSpec & { kind: 'file' }, readers: Readers): Section[] {
  const { item, lines } = readers.blame(path, at);
  if (item.ignored && !showsPrivate)
    return [sectionOfLines(paragraph('Private file. Its content is hidden.', width, 'muted'))];
  return [fileSection(path, lines, (line) => line.by !== 'unrecorded' && line.time === at.time, width)];
}

function previewSections(spec: PreviewSpec, readers: Readers, width: number): Iterable<Section> {
  const { turn, source, remarks } = spec;
  if (turn?.isEarlier)
    return [sectionOfLines([...wordsOf(spec, true, readers, width), ...recordedEdits(readers.said(turn), width)])];
  const files = readers.changes.files(source);
  const vanished = readers.changes.vanished(source);
  const opening = [
    ...reportOf(spec, readers, width),
    ...remarks.flatMap((remark) => paragraph(remark, width, 'muted')),
    ...wordsOf(spec, files.length > 0, readers, width),
    ...(vanished.length > 0 ? paragraph(describeVanished(vanished), width, 'warning') : []),
  ];
  const isEmpty = opening.length + files.length === 0;
  const lines = isEmpty ? paragraph('No files changed.', width, 'muted') : opening;
  return diffSections(sectionOfLines(lines), files, readers.changes, PREVIEW_OPTIONS, width);
}

export function sectionsOf(spec: DocumentSpec, readers: Readers): Iterable<Section> {
  const { width } = spec;
  const { changes, review } = readers;
  switch (spec.kind) {
    case 'preview':
      return previewSections(spec, readers, width);
    case 'conversation':
      return [conversationSection(spec, readers.said(spec.turn), width)];
    case 'file':
      return fileSections(spec, readers);
    case 'review':
      if (!review) throw new Error('The review has to be opened again.');
      return reviewSections(review.review.files, { ...spec, reader: review });
    case 'diff': {
      const files = changes.files(spec.source);
      if (files.length === 0) return [sectionOfLines(paragraph('No files changed.', width, 'muted'))];
      return diffSections(fileList(spec.listsFiles ? files : [], changes, width), files, changes, spec.options, width);
    }
  }
}
