import fs from 'node:fs';
import { MEGABYTE } from '../../../base/config/settings.ts';
import { folderBytes } from '../../../base/files.ts';
import { wordHint } from '../../../base/hint.ts';
import { dataFolder, tildePath } from '../../../base/host.ts';
import { count, formatBytes } from '../../../base/text.ts';
import { Timeline } from '../../../model/timeline.ts';
import type { CheckpointId } from '../../../store/ids.ts';
import { shortId } from '../../../store/ids.ts';
import { IntegrityCheck } from '../../../store/integrity.ts';
import { LOST } from '../../../store/journal.ts';
import { decodeEntry } from '../../../store/journal-line.ts';
import { settle } from '../../capture/checkpoint.ts';
import type { Context } from '../../core/context.ts';
import { droppedEntriesFile, keepDroppedLine, repairTail } from '../../core/repair.ts';
import { takeSnapshot } from '../../core/take-snapshot.ts';
import { transact } from '../../core/transaction.ts';
import { unfinishedOperation } from '../../rewind/unfinished.ts';
import { reindexPacks, salvagePack, unsoundPacks } from '../../upkeep/mend-packs.ts';
import { findLeftovers, sweepLeftovers } from '../../upkeep/sweep.ts';
import { thinnedLines } from '../../upkeep/thin-journal.ts';
import { type Finding, fine } from './finding.ts';

const LISTED = 12;
const LOW_ON_SPACE = 200 * MEGABYTE;

function checkObjects(project: Context): Finding {
  const { store, scanner } = project;
  const integrity = new IntegrityCheck(store);
  const damaged: { id: CheckpointId; path: string }[] = [];
  for (const entry of Timeline.of(store).oldestFirst()) {
    const path = integrity.damageIn(entry);
    if (path !== null) damaged.push({ id: entry.id, path });
  }
  if (damaged.length === 0)
    return fine('Store', `Every file of ${count(store.summary().checkpoints, 'checkpoint')} reads back whole.`);
  const named = damaged
    .slice(-LISTED)
    .map(({ id, path }) => `${shortId(id)} (${path})`)
    .join(', ');
  const fix = () =>
    transact(project, (transaction) => {
      scanner.distrust();
      takeSnapshot(project);
      repairTail(project, transaction);
      settle(project);
    });
  return {
    check: 'Store',
    level: 'problem',
    message: `${count(damaged.length, 'checkpoint')} cannot be restored in full: ${named}${damaged.length > LISTED ? ', and earlier ones' : ''}.`,
    advice:
      '`rewind-tui doctor --fix` stores again whatever the project still has. What is named after that is lost, but for a backup of the store. Their other files can be restored by path.',
    fix,
  };
}

function checkPacks({ host, store }: Context): Finding[] {
  const { length } = unsoundPacks(store);
  if (length === 0) return [];
  const fix = () =>
    store.withUpkeepLock(() => {
      for (const pack of reindexPacks(host, store)) salvagePack(host, store, pack);
    });
  const message = `${count(length, 'pack')} of the store ${length === 1 ? 'has' : 'have'} no index, or a damaged end.`;
  return [
    {
      check: 'Packs',
      level: 'problem',
      message,
      advice: '`rewind-tui doctor --fix` recovers all that can be read.',
      fix,
    },
  ];
}

/**
 * This has no fix. Starting a new journal would let clean-up delete the files that the lost one named, so the user must
 * decide.
 */
function lostJournal({ host, store }: Context): Finding {
  const file = tildePath(host, store.journal.file);
  return {
    check: 'Journal',
    level: 'problem',
    message: `${file} was lost, with the timeline up to then. Its files are still in the store, and clean-up is held.`,
    advice:
      'Put it back from a backup, or look for them with plain git in that folder. To give them up, make it an empty file, or delete its first line.',
  };
}

function checkJournal(project: Context): Finding[] {
  const { host, store } = project;
  const damaged: { number: number; bytes: Buffer }[] = [];
  let number = 0;
  for (const { bytes } of store.journal.lines()) {
    number++;
    if (!decodeEntry(bytes)) damaged.push({ number, bytes: Buffer.from(bytes) });
  }
  if (!fs.existsSync(store.journal.file) || damaged[0]?.bytes.toString() === LOST) return [lostJournal(project)];
  if (damaged.length === 0) return [];
  const fix = () =>
    transact(project, (transaction) => {
      for (const { bytes } of damaged) keepDroppedLine(store, bytes);
      transaction.rewriteJournal(thinnedLines(store));
    });
  const lines = damaged
    .slice(0, LISTED)
    .map((line) => line.number)
    .join(', ');
  const advice = `All the others can be read. \`rewind-tui doctor --fix\` moves these to ${tildePath(host, droppedEntriesFile(store))}.`;
  return [
    {
      check: 'Journal',
      level: 'problem',
      message: `${count(damaged.length, 'line')} of it cannot be read (line ${lines}).`,
      advice,
      fix,
    },
  ];
}

function checkDisk({ store, config }: Context): Finding {
  const { bavail, bsize } = fs.statfsSync(store.folder);
  const bytes = folderBytes(store.folder);
  const message = `The store takes ${formatBytes(bytes)}, and its disk has ${formatBytes(bavail * bsize)} free.`;
  const advice = 'Run `rewind-tui gc`, and see `rewind-tui projects list` for stores that you no longer need.';
  if (bavail * bsize < LOW_ON_SPACE)
    return { check: 'Disk', level: 'warning', message, advice: `Free some space, or checkpoints will fail. ${advice}` };
  const isLarge = bytes > config['retention.megabytes'] * MEGABYTE;
  return isLarge ? { check: 'Disk', level: 'warning', message, advice } : fine('Disk', message);
}

const RUN_FIX = 'Run `rewind-tui doctor --fix`.';

function checkLastRewind({ store }: Context): Finding[] {
  const unfinished = unfinishedOperation(store);
  if (!unfinished) return [];
  const message = 'It was cut short. Nothing is lost.';
  return [{ check: 'Last rewind', level: 'problem', message, advice: unfinished.hint && wordHint(unfinished.hint) }];
}

function checkLeftovers({ host, store }: Context): Finding[] {
  const leftovers = store.isLockedByOther() ? [] : findLeftovers(host, store);
  if (leftovers.length === 0) return [];
  const message = `Processes that were killed have left ${count(leftovers.length, 'file')}.`;
  return [{ check: 'Leftovers', level: 'warning', message, advice: RUN_FIX, fix: () => sweepLeftovers(host, store) }];
}

function checkPrivacy({ host, store }: Context): Finding[] {
  const exposed = [dataFolder(host), store.folder].filter((folder) => fs.statSync(folder).mode & 0o077);
  if (exposed.length === 0) return [];
  const message = `Other users can enter ${exposed.map((folder) => tildePath(host, folder)).join(' and ')}.`;
  const fix = () => exposed.map((folder) => fs.chmodSync(folder, 0o700));
  return [{ check: 'Privacy', level: 'problem', message, advice: RUN_FIX, fix }];
}

export const checkStore = (project: Context): Finding[] => [
  ...checkJournal(project),
  ...checkPacks(project),
  checkObjects(project),
  ...checkLastRewind(project),
  ...checkLeftovers(project),
  ...checkPrivacy(project),
  checkDisk(project),
];
