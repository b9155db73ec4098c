import type { Host } from '../../base/host.ts';
import { reportFailure } from '../cli/failure.ts';
import { runCommandLine } from '../cli/program.ts';

export const main = (host: Host): Promise<void> => runCommandLine(host, process.argv.slice(2)).catch(reportFailure);
