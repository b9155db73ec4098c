import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { adapterFor } from '../../src/adapters/agents/registry.ts';
import { VARIABLES } from '../../src/operations/capture/recorder-endpoint.ts';
import { ROOT } from '../support/sandbox.ts';

test.each([
  ['claude', 'Stop', 'done', 'Turn ended'],
  ['claude', 'Interrupt', 'interrupted', 'Turn interrupted'],
  ['claude', 'StopFailure', 'failed', 'Turn ended by an API error'],
  ['codex', 'Stop', 'done', 'Turn ended'],
  ['codex', 'Interrupt', 'interrupted', 'Turn interrupted'],
  ['droid', 'Stop', 'done', 'Turn ended'],
  ['gemini', 'AfterAgent', 'done', 'Turn ended'],
])('%s: %s ends a turn as %s', (agent, name, ending, description) => {
  const event = adapterFor(agent).events.parse({ hook_event_name: name, session_id: 'one' }, {});
  expect(event).toMatchObject({ trigger: 'stop', ending, description });
});

test('the launcher passes on the variables that the adapters ask for, in the order that the recorder reads them', () => {
  const launcher = fs.readFileSync(join(ROOT, 'hooks/launcher.sh'), 'utf8');
  const sent = /"\$package" (.*?) end >&8/s.exec(launcher)?.[1] ?? '';
  expect(sent.match(/[A-Z_]+/g)).toEqual(VARIABLES);
});
