import { join } from 'node:path';
import type { AgentProfile } from './driven-agent.ts';

export const copilot: AgentProfile = {
  name: 'copilot',
  flags: '--yolo',
  ready: /(Interactive|Plan) · |Allow All +claude/,
  tenthOfContext: 17_000,
  configure(sandbox, url) {
    sandbox.link('copilot', join(process.env.REWIND_TEST_BIN as string, 'copilot'));
    sandbox.write(join(sandbox.home, '.copilot/config.json'), JSON.stringify({ trustedFolders: [sandbox.project] }));
    Object.assign(sandbox.env, {
      COPILOT_OFFLINE: 'true',
      COPILOT_AUTO_UPDATE: 'false',
      COPILOT_PROVIDER_TYPE: 'anthropic',
      COPILOT_PROVIDER_BASE_URL: url,
      COPILOT_PROVIDER_API_KEY: 'none',
      COPILOT_MODEL: 'claude-sonnet-4.5',
    });
  },
  write: (path) => ['create', { path, file_text: 'text\n' }],
  shell: (command) => ['bash', { command, description: 'A command' }],
  async ownUndo(agent) {
    const shows = (text: string) => () => agent.pane.screen().includes(text);
    await agent.submit('/rewind', shows('Rewind to a previous point'));
    await agent.repeat(() => agent.pane.press('Enter'), shows('Rewound the conversation'), 'its rewind');
  },
};
