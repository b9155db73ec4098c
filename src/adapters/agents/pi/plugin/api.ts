// The part of Pi's interface for extensions that ours uses.

export interface Message {
  readonly role: string;
  readonly content?: string | readonly { readonly type: string; readonly text?: string }[];
  readonly stopReason?: string;
}

export interface Context {
  readonly cwd: string;
  readonly mode: string;
  readonly ui: {
    notify(text: string, level: 'info'): void;
    setEditorText(text: string): void;
    /** Shows lines above the input box, or with undefined takes them away. */
    setWidget(key: string, lines: string[] | undefined): void;
  };
  readonly sessionManager: {
    getSessionId(): string;
    getSessionFile(): string | undefined;
    getLeafId(): string | null;
    getHeader(): object | null;
  };
  getContextUsage(): { readonly contextWindow: number } | undefined;
  isIdle(): boolean;
  abort(): void;
}

/** Only a command may change the session. */
export interface CommandContext extends Context {
  switchSession(file: string, options: { withSession(next: Context): Promise<void> }): Promise<{ cancelled: boolean }>;
}

interface Call {
  readonly toolName: string;
  readonly toolCallId: string;
  readonly input: object;
}

export interface Events {
  session_start: { readonly reason: string };
  before_agent_start: { readonly prompt: string };
  agent_start: object;
  message_start: { readonly message: Message };
  message_end: { readonly message: Message };
  tool_call: Call;
  tool_result: Call & Pick<Message, 'content'> & { readonly isError: boolean };
  agent_settled: { readonly aborted: boolean };
  session_before_compact: object;
  session_shutdown: { readonly reason: string };
}

export type Handler<Name extends keyof Events> = (event: Events[Name], context: Context) => unknown;

export interface Pi {
  on<Name extends keyof Events>(name: Name, handler: Handler<Name>): void;
  registerCommand(
    name: string,
    command: { description: string; handler(args: string, context: CommandContext): Promise<void> },
  ): void;
  getCommands(): readonly { readonly name: string }[];
  sendUserMessage(text: string, options: { expandPromptTemplates: true }): void;
}
