// The mod. It runs inside Claude Code, where there is no Node and nothing can be loaded from outside the mod's folder. So
// `init` copies it there, and it does only what must be done inside: all else is left to the package, through
// `hooks/mod.sh`. Without the package it does nothing.

import { withDraft } from '../../draft.ts';
import type { Engine, On } from './api.ts';
import { type ModOrder, PROTOCOL, REQUEST_MARK, type Request } from './protocol.ts';

declare const h: (element: unknown, props: object, text: string) => unknown;

/** `init` puts in the folder that holds our data folder, from the home. */
const usual = '.local/share';
const PAUSE = 10;
const HOOK_TIME = 500;
/** In pauses: how long a turn may take to end, and the next one to begin by itself. */
const [PATIENCE, GRACE] = [500, 6];

/** Our data folder. It is null unless the package is there, and a person is at a terminal. */
let home: string | null = null;
let tellMode = async (_mode?: string): Promise<void> => {};
let turn: string | undefined;
let turns = 0;
let isInterrupting = false;
let endedJobs: string[] = [];
let row = '';

const ignore = (): void => {};

/** The command that runs `mod.sh`. Null when the package has gone. */
async function script($: Engine, folder: string): Promise<string[] | null> {
  const [node = '', root] = (await $.fs.read(`${folder}/installed`).catch(() => '')).split('\n');
  const file = `${root}/hooks/mod.sh`;
  return root && (await $.fs.exists(file)) ? ['/bin/sh', file, folder, node] : null;
}

type Send = (line: string) => Promise<void>;

/** Runs `mod.sh` until it ends. */
async function start(
  $: Engine,
  args: string[],
  hear: (line: string, send: Send) => unknown,
  begin?: (send: Send) => unknown,
) {
  const command = home && (await script($, home));
  if (!command) return;
  const { token } = await $.process.open({ argv: [...command, ...args] });
  const send = (line: string) => $.process.send({ token, text: `${line}\n` });
  await begin?.(send);
  let rest = '';
  for (let piece = await $.process.read({ token }); 'text' in piece; piece = await $.process.read({ token })) {
    const lines = (rest + piece.text).split('\n');
    rest = lines.pop() ?? '';
    for (const line of lines) await hear(line, send);
  }
}

function showRow($: Engine, text: string): void {
  if (text === row) return;
  row = text;
  $.ui.invalidate('ui.render');
}

/** The flags of the turn that was last shown are no longer wanted, even if they are still being worked out. */
function leaveTurn($: Engine): void {
  turns++;
  showRow($, '');
}

function runCommand($: Engine, ...args: string[]): void {
  const since = turns;
  const hear = async (line: string, send: Send) => {
    // The agent puts our name before each line itself.
    if (!line.startsWith(REQUEST_MARK)) return $.ui.log(line.replace(/^rewind-tui: /, ''));
    const request: Request = JSON.parse(line.slice(1));
    if ('row' in request) return since === turns && showRow($, request.row);
    await send(await $.ui.ask(request.question, { options: request.choices, header: 'Rewind' }).catch(() => ''));
  };
  start($, args, hear).catch(ignore);
}

/** No command hook fires when Claude Code takes a prompt out of the conversation itself. */
async function reportRewind($: Engine, message?: string): Promise<void> {
  const [session_id, cwd, { transcriptPath }] = [await $.session.id(), await $.session.cwd(), await $.session.info()];
  const payload = { hook_event_name: 'Rewind', session_id, cwd, transcript_path: transcriptPath, message };
  const env = { CLAUDE_PROJECT_DIR: await $.session.root() };
  await $.process.run(['/bin/sh', `${home}/hook.sh`, 'claude'], { stdin: JSON.stringify(payload), env });
}

/** Once one hook has blocked a prompt the agent waits for no other, so ours may still be recording it. */
async function reportBlocked($: Engine): Promise<void> {
  const since = turns;
  await $.clock.sleep(HOOK_TIME);
  if (since === turns) await reportRewind($);
}

async function endTurn($: Engine): Promise<void> {
  if (turn) await $.turn.abort({ turnId: turn }).catch(ignore);
  // A queued prompt begins the next turn at once, which is ended as it starts.
  for (let waited = 0, calm = 0; calm < GRACE; waited++) {
    if (waited > PATIENCE) throw new Error('its turn did not end');
    await $.clock.sleep(PAUSE);
    calm = turn ? 0 : calm + 1;
  }
}

async function interrupt($: Engine, { session, ends, keeps }: ModOrder & { kind: 'interrupt' }): Promise<void> {
  if (session !== (await $.session.id())) throw new Error('it has gone on to another session');
  const jobs = [...ends];
  if (turn) {
    await endTurn($);
    // The command that was running is not killed, but sent to the background.
    for (const { toolUses } of await $.session.messages({ last: 30 }))
      jobs.push(...toolUses.flatMap(({ result }) => result?.backgroundTaskId ?? []));
  }
  for (const { id, kind, taskStatus } of await $.agent.list())
    if (kind === 'local_agent' && taskStatus === 'running') jobs.push(id);
  endedJobs = [...new Set(jobs)].filter((id) => !keeps.includes(id));
  await Promise.all(endedJobs.map((id) => $.tool.call({ tool: 'TaskStop', task_id: id }).catch(ignore)));
  for (let waited = 0; (await $.session.info()).state?.status === 'waiting'; waited++) {
    if (waited > PATIENCE / 5) throw new Error('a dialog is open in it');
    await $.clock.sleep(PAUSE);
  }
}

/** A rewind that was typed after `!` has yet to end, and so has the turn that would answer it. */
async function load($: Engine, id: string | null): Promise<void> {
  for (let waited = 0; ; waited++) {
    if (turn) await endTurn($);
    const result = await $.session
      .load(id === null ? { messages: [] } : { id })
      .catch((error: Error) => ({ skip: error.message }));
    if (result.skip === undefined) return;
    if (waited > PATIENCE / 5) throw new Error(result.skip);
    await $.clock.sleep(PAUSE);
  }
}

/** The box is filled first, so that the new session is drawn only once. */
async function open($: Engine, { session, prompt, earlierPrompt }: ModOrder & { kind: 'open' }): Promise<void> {
  const { text: draft } = await $.prompt.read();
  const text = withDraft(prompt, draft, earlierPrompt);
  if (text !== draft && !(await $.prompt.fill({ text, cursor: prompt.length || text.length })).isFilled)
    throw new Error('its input box did not take the prompt');
  try {
    if (session !== undefined) await load($, session);
  } catch (error) {
    await $.prompt.fill({ text: draft });
    throw error;
  }
  // Our own load does not reach our handler of `session.load`.
  leaveTurn($);
}

async function obey($: Engine, order: ModOrder, file: string): Promise<void> {
  await $.fs.remove(file);
  if (order.kind === 'interrupt') await interrupt($, order);
  else if (order.kind === 'open') await open($, order);
}

async function answer($: Engine, name: string): Promise<void> {
  const file = `${home}/mod/${name}.order`;
  const order: ModOrder = JSON.parse(await $.fs.read(file));
  // First, because a rewind that was typed after `!` ends once the file has gone, and that begins a turn.
  isInterrupting = order.kind !== 'look';
  const failure = await obey($, order, file).then(
    () => null,
    (error: Error) => error.message,
  );
  isInterrupting = false;
  await $.fs.write(`${home}/mod/${name}.answer`, JSON.stringify({ failure, draft: (await $.prompt.read()).text }));
}

async function begin($: Engine): Promise<void> {
  const moved = await $.env.get('XDG_DATA_HOME');
  const base = moved?.startsWith('/') ? moved : usual;
  const folder = `${base.startsWith('/') ? base : `${await $.env.get('HOME')}/${base}`}/rewind-tui`;
  if (!(await script($, folder))) return;
  home = folder;
  const announce = async (send: Send) => {
    tellMode = (mode) => send(JSON.stringify({ protocol: PROTOCOL, mode }));
    await tellMode((await $.state.get({ plugin: 'engine', key: 'mode' })).value);
  };
  start($, ['listen'], (name) => answer($, name).catch(ignore), announce).catch(ignore);
  const description = 'Take back the last prompt, with what it did to the files';
  await $.command.register({ name: 'back', description, argumentHint: '[N] [flags] | undo | redo', immediate: true });
  await $.command.register({ name: 'timeline', description: 'Open the timeline beside this pane', immediate: true });
}

export function register(on: On): void {
  on('session.start', async ($, event, next) => {
    if (event.surface === 'terminal') await begin($).catch(ignore);
    return next(event);
  });
  on('state.set', { plugin: 'engine', key: 'mode' }, (_$, event, next) => {
    tellMode(event.value).catch(ignore);
    return next(event);
  });
  // A session cannot be changed while a command runs, so these return before their work is done.
  on('command.run', { command: 'back' }, ($, event, next) => {
    if (!home) return next(event);
    runCommand($, 'back', event.args);
    return { isTextDisplayOnly: true };
  });
  on('command.run', { command: 'timeline' }, ($, event, next) => {
    if (!home) return next(event);
    runCommand($, 'timeline');
    return { isTextDisplayOnly: true };
  });
  on('prompt.submit', async ($, event, next) => {
    // Its report would start a turn, about work that is no longer in the conversation.
    const isOfEnded = endedJobs.some((id) => event.text.includes(`<task-id>${id}</task-id>`));
    if (isOfEnded) return { drop: 'A job of a rewound turn has ended.' };
    const result = await next(event);
    if (home && result.drop !== undefined && !event.turnId) reportBlocked($).catch(ignore);
    return result;
  });
  on('turn.start', async ($, event, next) => {
    if (event.agentId !== undefined) return next(event);
    turn = event.turnId;
    leaveTurn($);
    if (isInterrupting) {
      await $.turn.abort({ turnId: turn }).catch(ignore);
      const gap = (await $.prompt.read()).text ? '\n\n' : '';
      if (/^\s*[^<\s]/.test(event.text)) await $.prompt.fill({ text: gap + event.text, mode: 'append' });
    }
    return next(event);
  });
  on('turn.complete', ($, event, next) => {
    if (event.turnId !== turn) return next(event);
    turn = undefined;
    if (!isInterrupting) runCommand($, 'flags');
    return next(event);
  });
  on('session.load', async ($, event, next) => {
    const result = await next(event);
    if (!home || result.id === undefined) return result;
    leaveTurn($);
    if (event.id !== undefined && event.messages) {
      // Its own rewind writes nothing until the next prompt. This empty row puts it in the transcript.
      const written = $.session.append({ message: { type: 'system', name: 'rewind-tui.rewound', content: [] } });
      written.then(({ uuid }) => reportRewind($, uuid)).catch(ignore);
    }
    return result;
  });
  on('ui.render', { component: 'AbovePrompt' }, ($, event, next) => {
    return row ? h($.ui.resolve(event).Text, { color: 'warning', wrap: 'truncate-end' }, row) : next(event);
  });
}
