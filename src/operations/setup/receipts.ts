import { join } from 'node:path';
import * as z from 'zod/mini';
import { dataFolder, type Host } from '../../base/host.ts';
import { FLAG, NUMBER, readState, TEXT, writeState } from '../../base/saved-state.ts';

/** What `init` did to a file. */
interface Receipt {
  readonly file: string;
  readonly project: string | null;
  /** The file before our hooks were in it; null if `init` created it. */
  readonly backup: string | null;
  /** A digest of the text that `init` wrote. */
  readonly installed: string;
  /** How many of the folders that it is in were made for it. Releases up to 0.2.0 recorded only whether one was. */
  readonly madeFolder: number | boolean;
  /** When `init` last changed it. Release 0.1.0 did not record this. */
  readonly time?: number;
}

const RECEIPTS: z.ZodMiniType<Receipt[]> = z.lazy(() =>
  z.array(
    z.object({
      file: TEXT,
      project: z.nullable(TEXT),
      backup: z.nullable(TEXT),
      installed: TEXT,
      madeFolder: z.union([NUMBER, FLAG]),
      time: z.optional(NUMBER),
    }),
  ),
);

const receiptsFile = (host: Host): string => join(dataFolder(host), 'receipts.json');
export const readReceipts = (host: Host): Receipt[] => readState(receiptsFile(host), RECEIPTS) ?? [];
export const receiptFor = (host: Host, file: string): Receipt | undefined =>
  readReceipts(host).find((receipt) => receipt.file === file);

/** With null, the file's receipt is dropped. */
export function saveReceipt(host: Host, file: string, receipt: Receipt | null): void {
  const others = readReceipts(host).filter((other) => other.file !== file);
  writeState(receiptsFile(host), receipt ? [...others, receipt] : others);
}
