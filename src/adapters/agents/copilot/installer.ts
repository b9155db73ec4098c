import { join } from 'node:path';
import type { Host } from '../../../base/host.ts';
import { JsonDocument } from '../../../base/json-document.ts';
import { hookCommand, leadingHere, printingHookCommand, withoutFolder, wrongFolderOf } from '../hooks/hook-line.ts';

import { isTrue, turnedOffBy } from '../hooks/obstacles.ts';
import { type OwnedText, ownedFileInstaller } from '../hooks/owned-file.ts';
import type { InstallScope, NoteTrigger, Obstacle, Reply } from '../installer.ts';
import { objectOf, objectsOf, textOf } from '../payload.ts';
import { homeFolder } from './locations.ts';

// Copilot also has names such as `preToolUse`, but its payloads then do not say which event they are for.
const PRINTING_EVENTS = ['SessionStart', 'UserPromptSubmit'];
const SILENT_EVENTS = [
  'PreToolUse',
  'Notification',
  'PostToolUse',
  'PostToolUseFailure',
  'Stop',
  'PreCompact',
  'SessionEnd',
];

function write(host: Host, scope: InstallScope): string {
  const entry = (event: string, line: string) => [
    event,
    [{ type: 'command', bash: leadingHere(line, host, scope), timeoutSec: 10 }],
  ];
  const hooks = Object.fromEntries([
    ...PRINTING_EVENTS.map((event) => entry(event, printingHookCommand('copilot'))),
    ...SILENT_EVENTS.map((event) => entry(event, hookCommand('copilot'))),
  ]);
  return `${JSON.stringify({ version: 1, hooks }, null, 2)}\n`;
}

function linesIn(text: string): { event: string; line: string }[] {
  const hooks = objectOf(new JsonDocument('rewind-tui.json', text).get(['hooks']));
  return Object.entries(hooks).flatMap(([event, list]) =>
    objectsOf(list).map(({ bash }) => ({ event, line: textOf(bash) ?? '' })),
  );
}

const text: OwnedText = {
  write,
  essenceOf: (file) => JSON.stringify(linesIn(file).map(({ event, line }) => [event, withoutFolder(line)])),
  wrongFolderOf: (file, host) => wrongFolderOf(linesIn(file)[0]?.line ?? '', host),
  repeatedEvent: 'SessionStart',
};

/** Whatever its help says, the setting has no effect on our file when it is in the user's own settings. */
function turnedOff(_: Host, project: string | null): Obstacle[] {
  if (!project) return [];
  const files = ['settings.json', 'settings.local.json'].map((name) => join(project, '.github/copilot', name));
  return turnedOffBy(files, ['disableAllHooks'], isTrue);
}

/** Each line of progress is shown to the user. The one other object is the hook's answer. */
function reply(_: NoteTrigger, { forModel, forUser }: Reply): string {
  const shown = forUser ? [{ type: 'progress', message: forUser }] : [];
  return [...shown, { additionalContext: forModel }].map((object) => JSON.stringify(object)).join('\n');
}

export const installer = ownedFileInstaller({
  agent: 'copilot',
  homeFolder,
  homeVariable: 'COPILOT_HOME',
  fileAt: (host, scope) => join(scope ? join(scope, '.github') : homeFolder(host), 'hooks/rewind-tui.json'),
  text,
  turnedOff,
  reply,
  whenSilent: "Restart Copilot CLI. It runs a project's hooks only in a folder that you have told it to trust.",
  nextStep: 'Restart Copilot CLI.',
});
