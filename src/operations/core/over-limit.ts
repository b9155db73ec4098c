// Finding that a project is over its size limit takes a walk of several seconds, which is too slow for every hook. So
// the result is saved, and hooks fail at once until the limits, the ignore rules or the largest folders change. Once a
// minute a background job scans again, in case something else has made the project smaller.

import fs from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import type { TooLarge } from '../../adapters/workspace/too-large.ts';
import { MINUTE } from '../../base/durations.ts';
import { Refusal } from '../../base/errors.ts';
import { fileStamp } from '../../base/files.ts';
import { NUMBER, readState, TEXT, writeState } from '../../base/saved-state.ts';
import { launchJob } from '../../store/jobs.ts';
import type { Context } from './context.ts';

const FINDING = z.lazy(() =>
  z.object({ message: TEXT, hint: z.optional(TEXT), folders: z.array(TEXT), causes: TEXT, checked: NUMBER }),
);

const CHECK_EVERY = MINUTE;

const findingFile = ({ store }: Context): string => store.localPath('over-limit.json');

/** A text that changes when the limits, the ignore rules or the largest folders do. */
function causesOf({ store, config }: Context, folders: readonly string[]): string {
  const rules = ['.', ...folders].flatMap((folder) => [`${folder}/.gitignore`, `${folder}/.rewindignore`]);
  const paths = ['.git/info/exclude', ...rules, ...folders];
  const stamps = paths.map((path) => fileStamp(join(store.project, path)));
  return JSON.stringify([config['limits.projectFiles'], config['limits.projectMegabytes'], stamps]);
}

export function rememberTooLarge(project: Context, { message, hint, folders }: TooLarge): void {
  const causes = causesOf(project, folders);
  writeState(findingFile(project), { message, hint, folders, causes, checked: project.host.now() });
}

export function forgetTooLarge(project: Context): void {
  if (fs.existsSync(findingFile(project))) fs.rmSync(findingFile(project), { force: true });
}

export function refuseIfStillTooLarge(project: Context): void {
  const { host, store } = project;
  const finding = readState(findingFile(project), FINDING);
  if (!finding || finding.causes !== causesOf(project, finding.folders)) return;
  if (Math.abs(host.now() - finding.checked) > CHECK_EVERY) {
    writeState(findingFile(project), { ...finding, checked: host.now() });
    launchJob(host, store.project, 'snapshot');
  }
  throw new Refusal('over-limit', finding.message, finding.hint);
}
