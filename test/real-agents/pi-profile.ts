import { join } from 'node:path';
import { shellLine } from '../../src/base/text.ts';
import type { AgentProfile } from './driven-agent.ts';

export const pi: AgentProfile = {
  name: 'pi',
  flags: '',
  ready: /\/200k/,
  tenthOfContext: 20_000,
  configure(sandbox, baseUrl) {
    const command = [process.env.REWIND_TEST_NODE22 as string, join(process.env.REWIND_TEST_BIN as string, 'pi')];
    sandbox.write(join(sandbox.bin, 'pi'), `#!/bin/sh\nexec ${shellLine(command)} "$@"\n`, 0o755);
    const folder = sandbox.env.PI_CODING_AGENT_DIR ?? join(sandbox.home, '.pi/agent');
    const mock = { baseUrl, api: 'anthropic-messages', apiKey: 'none', models: [{ id: 'm1', contextWindow: 200_000 }] };
    sandbox.write(join(folder, 'models.json'), JSON.stringify({ providers: { mock } }));
    sandbox.write(join(folder, 'settings.json'), JSON.stringify({ defaultProvider: 'mock', defaultModel: 'm1' }));
    sandbox.env.PI_OFFLINE = '1';
  },
  write: (path) => ['write', { path, content: 'text\n' }],
  shell: (command) => ['bash', { command }],
  async ownUndo(agent) {
    const { pane } = agent;
    await agent.submit('/tree', () => pane.screen().includes('Session Tree'));
    await pane.type('[two]').sees(/› .*user: \[two\]/);
    await pane.press('Enter').sees('No summary');
    await pane.press('Enter').sees('Navigated to selected point');
  },
};
