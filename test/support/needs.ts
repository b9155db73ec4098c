import { describe } from 'vitest';
import { findProgram } from './sandbox.ts';

/** Tests that need something more than Node and git. Without it they say so and are skipped, but in CI they fail. */
export function describeIf(isMet: boolean, need: string, name: string, body: () => void): void {
  if (isMet) describe(name, body);
  else if (process.env.CI) throw new Error(`"${name}" needs ${need}.`);
  else {
    process.stderr.write(`Skipping "${name}": it needs ${need}.\n`);
    describe.skip(`${name} (needs ${need})`, body);
  }
}

export function describeWith(program: string, name: string, body: () => void): void {
  describeIf(findProgram(program) !== undefined, program, name, body);
}
