// Runs a test twice through the installed hook line: with no recorder, and with one.
import { describe, expect, test } from 'vitest';
import type { ScriptedSession } from '../../src/apps/demo/scripted-session.ts';
import { installLauncher } from '../../src/operations/setup/launcher.ts';
import { Sandbox } from './sandbox.ts';

export interface Stage {
  readonly sandbox: Sandbox;
  readonly isResident: boolean;
  /** Starts a session. The project's files should be in place by then. */
  begin(): Promise<ScriptedSession>;
}

export function onBothPaths(name: string, body: (stage: Stage) => Promise<void>): void {
  describe(name, () => {
    test.each(['direct', 'resident'])('%s', async (path) => {
      const sandbox = new Sandbox();
      const isResident = path === 'resident';
      sandbox.configure({ recorder: { enabled: isResident } });
      installLauncher(sandbox.host);
      const begin = () => {
        if (isResident) sandbox.ok('start');
        return sandbox.session('launcher');
      };
      await body({ sandbox, isResident, begin });
      // Only the recorder names its calls, so this tells that the path under test was the one taken.
      const hooked = sandbox.checkpoints().filter(({ trigger }) => /prompt|tool|stop|session/.test(trigger));
      expect(hooked.some(({ delivery }) => delivery !== undefined)).toBe(isResident);
    });
  });
}
