import type { Host } from '../../base/host.ts';
import { reportFailure } from '../cli/failure.ts';
import { runProgram } from '../cli/program.ts';

export const main = (host: Host): Promise<void> => runProgram(host, process.argv.slice(2)).catch(reportFailure);
