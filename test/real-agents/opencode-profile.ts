import { join } from 'node:path';
import type { AgentProfile } from './driven-agent.ts';

export function opencode(version: 1 | 2): AgentProfile {
  return {
    name: 'opencode',
    flags: '',
    ready: /Build · m1 mock/,
    tenthOfContext: 20_000,
    configure(sandbox, url) {
      sandbox.link('opencode', process.env[`REWIND_TEST_OPENCODE_${version}`] as string);
      const mock = {
        npm: '@ai-sdk/anthropic',
        options: { baseURL: `${url}/v1`, apiKey: 'none' },
        models: { m1: { limit: { context: 200_000, output: 8000 } } },
      };
      const settings = { model: 'mock/m1', share: 'disabled', provider: { mock } };
      sandbox.write(join(sandbox.home, '.config/opencode/opencode.json'), JSON.stringify(settings));
      Object.assign(sandbox.env, {
        // Version 1 tries to install a package as it starts, and would wait long for the network.
        npm_config_offline: 'true',
        OPENCODE_DISABLE_AUTOUPDATE: '1',
        OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
        OPENCODE_DISABLE_MODELS_FETCH: '1',
      });
      // Its server outlives its window.
      if (version === 2) sandbox.onDispose(() => sandbox.exec('opencode', ['service', 'stop']));
    },
    write: (path) => ['write', { [version === 1 ? 'filePath' : 'path']: path, content: 'text\n' }],
    shell: (command) => [version === 1 ? 'bash' : 'shell', { command }],
    ownUndo: (agent) => agent.submit('/undo', () => agent.pane.screen().includes('reverted')),
  };
}
