import { printable } from '../../../base/text.ts';
import { loadDoctor } from '../../../operations/index.ts';
import type { CommandSpec } from '../command.ts';

const LEVEL_STYLES = { ok: 'green', warning: 'yellow', problem: 'red' } as const;

export const doctor: CommandSpec<{ fix?: boolean }> = {
  usage: 'doctor',
  summary: 'Check the hooks, the recorder and the store',
  details:
    'It runs each installed hook line, with and without a recorder, and reads back every stored file. The exit status is 1 if it finds a problem.',
  examples: ['doctor', 'doctor --fix'],
  options: (command) => void command.option('--fix', 'mend what can be mended safely'),
  async run({ host, out, options }) {
    const { examine, mend } = await loadDoctor();
    const found = await examine(host);
    const { findings, fixed } = options.fix ? await mend(host, found) : { findings: found, fixed: [] };
    if (findings.some(({ level }) => level === 'problem')) process.exitCode = 1;
    if (options.json)
      return out.json({
        findings: findings.map(({ check, level, message, advice, fix }) => ({
          check,
          level,
          message,
          advice: advice ?? null,
          fixable: !!fix,
        })),
        fixed,
      });
    const lines = findings.flatMap(({ check, level, message, advice }) => [
      `${out.style(LEVEL_STYLES[level], level.padEnd(8))} ${out.style('bold', `${check}:`)} ${printable(message)}`,
      ...(advice ? [`         ${printable(advice)}`] : []),
    ]);
    out.print([...fixed.map((check) => `${out.style('green', 'fixed   ')} ${check}`), ...lines]);
  },
};
