import { join } from 'node:path';
import type { Host } from '../../../base/host.ts';
import { hookTableInstaller, singleFileLayout, unmatched } from '../hooks/hook-table.ts';
import { TOOL_MATCHER } from './events.ts';

export const homeFolder = (host: Host): string => join(host.home, '.gemini');

export const installer = hookTableInstaller({
  agent: 'gemini',
  ...singleFileLayout({
    homeFolder,
    folder: '.gemini',
    file: 'settings.json',
    events: () => ({
      ...unmatched('SessionStart BeforeAgent Notification AfterAgent SessionEnd'),
      PreCompress: 'manual',
      BeforeTool: TOOL_MATCHER,
      AfterTool: TOOL_MATCHER,
    }),
  }),
  noteEvents: { 'session-start': 'SessionStart', prompt: 'BeforeAgent' },
  permissionEvent: 'Notification',
  afterEdits: { events: ['AfterTool'], tools: ['write_file', 'replace'] },
  timeout: 10_000,
  nextStep: 'Restart Gemini CLI. It runs hooks only in folders that you have told it to trust.',
});
