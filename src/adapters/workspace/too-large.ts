import { type Config, MEGABYTE } from '../../base/config/settings.ts';
import { Refusal } from '../../base/errors.ts';
import { formatBytes } from '../../base/text.ts';
import type { Walk } from './walk.ts';

export class TooLarge extends Refusal {
  /** The largest top-level folders that the walk met. `.` stands for the files beside them. */
  readonly folders: readonly string[];

  constructor(message: string, hint: string, folders: readonly string[]) {
    super('over-limit', message, hint);
    this.folders = folders;
  }
}

export function refuseIfTooLarge({ files, bytes, totals }: Walk, config: Config): void {
  const mostFiles = config['limits.projectFiles'];
  const mostBytes = config['limits.projectMegabytes'] * MEGABYTE;
  if (files <= mostFiles && bytes <= mostBytes) return;
  const measure = files > mostFiles ? 'files' : 'bytes';
  const show = (amount: number) => (measure === 'files' ? `${amount} files` : formatBytes(amount));
  const largest = [...totals].sort(([, a], [, b]) => b[measure] - a[measure]).slice(0, 3);
  const listed = largest.map(([folder, total]) => `${folder}/ (${show(total[measure])})`).join(', ');
  const [limit, key] = measure === 'files' ? [mostFiles, 'projectFiles'] : [mostBytes, 'projectMegabytes'];
  throw new TooLarge(
    `The project has more than ${show(limit)}. The largest folders so far: ${listed}.`,
    `List what need not be captured in .rewindignore, or run \`rewind-tui config set limits.${key} N\`.`,
    largest.map(([folder]) => folder),
  );
}
