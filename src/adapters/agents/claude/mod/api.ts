// The part of Claude Code's interface for mods that ours uses. Claude Code checks a mod's source before it loads it, so
// the engine must be called `$` everywhere, and each of its functions must be named in full where it is called.

type Token = unknown;

interface Row {
  readonly toolUses: readonly { readonly result?: { readonly backgroundTaskId?: string } }[];
}

type Piece = { readonly stream: 'stdout' | 'stderr'; readonly text: string } | { readonly exit: unknown };

export interface Engine {
  readonly agent: {
    list(): Promise<readonly { readonly id: string; readonly taskStatus: string; readonly kind: string }[]>;
  };
  readonly clock: { sleep(milliseconds: number): Promise<void> };
  readonly command: {
    register(command: { name: string; description: string; argumentHint?: string; immediate: true }): Promise<unknown>;
  };
  readonly env: { get(name: string): Promise<string | undefined> };
  readonly fs: {
    exists(path: string): Promise<boolean>;
    read(path: string): Promise<string>;
    write(path: string, text: string): Promise<void>;
    remove(path: string): Promise<void>;
  };
  readonly process: {
    run(argv: readonly string[], init: { stdin: string; env: Record<string, string> }): Promise<unknown>;
    open(request: { argv: readonly string[] }): Promise<{ readonly token: Token }>;
    read(child: { token: Token }): Promise<Piece>;
    send(child: { token: Token; text: string }): Promise<void>;
  };
  readonly prompt: {
    read(): Promise<{ readonly text: string }>;
    fill(draft: { text: string; mode?: 'append'; cursor?: number }): Promise<{ readonly isFilled: boolean }>;
  };
  readonly session: {
    id(): Promise<string>;
    cwd(): Promise<string>;
    root(): Promise<string>;
    info(): Promise<{ readonly transcriptPath: string; readonly state?: { readonly status: string } }>;
    messages(range: { last: number }): Promise<readonly Row[]>;
    load(session: { id: string } | { messages: [] }): Promise<{ readonly skip?: string }>;
    append(row: { message: { type: 'system'; name: string; content: [] } }): Promise<{ readonly uuid?: string }>;
  };
  readonly state: { get(ref: { plugin: 'engine'; key: 'mode' }): Promise<{ readonly value?: string }> };
  readonly tool: { call(call: { tool: 'TaskStop'; task_id: string }): Promise<unknown> };
  readonly turn: { abort(turn: { turnId: string }): Promise<void> };
  readonly ui: {
    ask(question: string, how: { options: readonly string[]; header: string }): Promise<string>;
    invalidate(event: 'ui.render'): void;
    log(line: string): void;
    resolve(site: object): { readonly Text: unknown };
  };
}

/** What each event has, and what its hooks answer. */
interface Events {
  'session.start': [{ readonly surface: string | null }, unknown];
  'session.load': [{ readonly id?: string; readonly messages?: readonly unknown[] }, { readonly id?: string }];
  'state.set': [{ readonly value: string }, unknown];
  'command.run': [{ readonly args: string }, { readonly isTextDisplayOnly?: boolean }];
  'prompt.submit': [{ readonly text: string; readonly turnId?: string }, { readonly drop?: string }];
  'turn.start': [{ readonly turnId: string; readonly text: string; readonly agentId?: string }, unknown];
  'turn.complete': [{ readonly turnId: string; readonly agentId?: string }, unknown];
  'ui.render': [object, unknown];
}

type Hook<Name extends keyof Events> = (
  $: Engine,
  event: Events[Name][0],
  next: (event: Events[Name][0]) => Promise<Events[Name][1]>,
) => Events[Name][1] | Promise<Events[Name][1]>;

export interface On {
  <Name extends keyof Events>(event: Name, hook: Hook<Name>): void;
  <Name extends keyof Events>(event: Name, matcher: object, hook: Hook<Name>): void;
}
