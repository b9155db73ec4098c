// A person at work with the real Claude Code: the kinds of turn that they have, and a look at where the agent stands.
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { shellLine } from '../../src/base/text.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { ClaudeBench } from './claude-bench.ts';
import { ClaudeTerminal, type Mode } from './claude-terminal.ts';
import { type Call, type MockModel, type ModelRequest, newTextIn, type Step } from './mock-model.ts';

/** It tidies the `.js` files that the agent writes, and is slower than the hook of rewind-tui that runs beside it. */
const FORMATTER = `file=$(sed -n 's/.*"file_path":"\\([^"]*\\.js\\)".*/\\1/p')
[ -z "$file" ] || { sleep 0.3; echo '// formatted' >> "$file"; }`;

/** How long a person takes to get from their editor to a dialog. */
const REACTION_TIME = 600;

export const write = (file: string, content: string): Call => ['Write', { file_path: file, content }];
export const bash = (command: string): Call => ['Bash', { command, description: 'Run it' }];
export const shellWrite = (file: string, line: string): string => `echo ${line} > ${shellLine([file])}`;
export const addTask = (subject: string): Call => ['TaskCreate', { subject, description: subject }];
export const commit = (message: string): Call => bash(`git add --all && git commit -q --allow-empty -m ${message}`);

/** A finished turn of one call a message, as `MockModel.history` lists it. */
export function turnOf(name: string, ...tools: string[]): string[] {
  return [`[${name}]`, ...tools.flatMap((tool) => [`call ${tool}`, `result ${tool}`]), `finished ${name}`];
}

/** What the agent had when a prompt was sent. */
export interface Sight {
  readonly history: string[];
  /** What a hook added to the prompt. */
  readonly note: string;
  readonly mode: Mode;
  readonly model: string;
  readonly folder: string;
  readonly tasks: string[];
}

export class ClaudeUser {
  readonly sandbox: Sandbox;
  readonly model: MockModel;
  readonly terminal: ClaudeTerminal;

  private constructor({ sandbox, model }: ClaudeBench, terminal: ClaudeTerminal) {
    this.sandbox = sandbox;
    this.model = model;
    this.terminal = terminal;
  }

  /** The files are committed before the agent starts. Only `tee` needs permission. */
  static async start(files: Record<string, string> = {}, hasMod = true): Promise<ClaudeUser> {
    const allowed = ['Read', 'Write', 'Edit', 'Bash', 'Agent', 'EnterWorktree', 'ExitWorktree'];
    const bench = await (hasMod ? ClaudeBench.create(allowed) : ClaudeBench.withoutMod(allowed));
    const { sandbox } = bench;
    const file = join(sandbox.home, '.claude/settings.json');
    const settings = JSON.parse(sandbox.read(file) as string);
    Object.assign(settings.permissions, { ask: ['Bash(tee:*)'], disableAutoMode: 'disable' });
    settings.hooks.PostToolUse.push({ matcher: 'Write', hooks: [{ type: 'command', command: FORMATTER }] });
    sandbox.writeAll({
      ...files,
      [file]: JSON.stringify({ ...settings, showClearContextOnPlanAccept: true }),
      [join(sandbox.home, '.claude/commands/mend.md')]: '[$ARGUMENTS] Mend it.\n',
      [join(sandbox.home, '.gitconfig')]: '[user]\nname = Test\nemail = test@example.com\n',
    });
    sandbox.env.CLAUDE_CODE_ENABLE_TODO_TOOLS = '1';
    if (Object.keys(files).length > 0) sandbox.commit();
    const terminal = new ClaudeTerminal(await bench.tmux.shell(100, 50), bench.command([]));
    await terminal.launch(sandbox.project);
    return new ClaudeUser(bench, terminal);
  }

  /** A call that writes a file of the project. */
  write(path: string, content = path): Call {
    return write(this.sandbox.path(path), content);
  }

  /** Plays a whole turn, with one call in each message. */
  async turn(name: string, ...calls: Call[]): Promise<void> {
    await this.#play(name, `[${name}]`, calls);
  }

  /** The same, begun with the custom command `/mend NAME`. */
  async command(name: string, ...calls: Call[]): Promise<void> {
    await this.#play(name, `/mend ${name}`, calls);
  }

  /** A turn that asks the agent for its folder and its tasks, and changes nothing. */
  async look(name = `look-${this.model.requests.length}`): Promise<Sight> {
    const mode = await this.terminal.mode();
    await this.turn(name, bash('pwd'), ['TaskList', {}]);
    const [prompt, folder, tasks] = this.model.requestsFor(name) as [ModelRequest, ModelRequest, ModelRequest];
    return {
      history: this.model.history(prompt).slice(0, -1),
      note: /hook (?:additional context|success):([\s\S]*)/.exec(newTextIn(prompt).join('\n'))?.[1] ?? '',
      mode,
      model: prompt.model.split('-')[1] as string,
      folder: newTextIn(folder)[0]?.split('\n')[0] as string,
      tasks: newTextIn(tasks)[0]?.match(/(?<=^#\d+ \[pending\] ).*/gm) ?? [],
    };
  }

  /** In plan mode, the agent writes the plan `[NAME-work]`. The user accepts it, and edits with it. */
  async acceptPlan(name: string, context: 'kept' | 'cleared', work: Call): Promise<void> {
    const writePlan: Step = (request) => {
      const file = request.match(/\/[\w./-]+\/plans\/[\w-]+\.md/g)?.at(-1) as string;
      return [write(file, `[${name}-work]`)];
    };
    this.model.script(name, writePlan, [['ExitPlanMode', {}]], [work]);
    this.model.script(`${name}-work`, [work]);
    await this.terminal.switchMode('plan');
    await this.terminal.send(`[${name}]`);
    await this.terminal.choose(context === 'kept' ? 'Yes, auto-accept edits' : 'Yes, clear context');
    if (context === 'kept') await this.#ends(name, 4);
    else await this.#ends(`${name}-work`, 2);
  }

  /** The agent asks to write a line to a file, and the user does something else before answering. */
  async permission(name: string, file: string, answer: 'Yes' | 'No', meanwhile: () => void): Promise<void> {
    this.model.script(name, [bash(`mkdir -p ${dirname(file)} && tee ${file} <<< ${name}`)]);
    await this.terminal.send(`[${name}]`);
    await this.terminal.pane.sees('Do you want to proceed?');
    await sleep(REACTION_TIME);
    meanwhile();
    await sleep(REACTION_TIME);
    const answered = Date.now();
    await this.terminal.choose(answer);
    if (answer === 'Yes') await this.#ends(name, 2);
    else await this.terminal.rests(answered);
  }

  /** The command runs once the turn has ended. The model is then told, and closes the turn a second time. */
  async background(name: string, command: string): Promise<void> {
    const signal = join(this.sandbox.folder, `go-${name}`);
    const waiting = `until [ -e ${signal} ]; do sleep 0.05; done; ${command}`;
    await this.turn(name, ['Bash', { command: waiting, run_in_background: true }]);
    this.sandbox.write(signal, '');
    await this.#ends(name, 3);
  }

  /** The subagent makes its call once the turn has ended. Its report is answered as a background command's is. */
  async lateSubagent(name: string, work: Call, meanwhile: () => void): Promise<void> {
    const waiting = /Waiting for 1 background agent[^❯●]*─\n❯/;
    this.model.script(`${name}-subagent`, async () => {
      await this.terminal.pane.sees(waiting);
      meanwhile();
      return [work];
    });
    const input = { description: 'Help', prompt: `[${name}-subagent]`, subagent_type: 'general-purpose' };
    this.model.script(name, [['Agent', input]]);
    await this.terminal.send(`[${name}]`);
    await this.#ends(name, 3);
  }

  /** The agent starts another from its shell. */
  async childAgent(name: string, work: Call): Promise<void> {
    this.model.script(`${name}-child`, [work]);
    await this.turn(name, bash(`claude -p '[${name}-child]'`));
  }

  /** The agent schedules `[NAME-due]` for each New Year. Dating the job back makes it run at once, for the last time. */
  async schedule(name: string, work: Call): Promise<void> {
    this.model.script(`${name}-due`, [work]);
    await this.turn(name, ['CronCreate', { cron: '0 0 1 1 *', prompt: `[${name}-due]`, durable: true }]);
    // Its jobs stay in the folder that it was started in, even once it has resumed a session of another.
    const holdsJob = (path: string) => this.sandbox.read(path)?.includes(`[${name}-due]`);
    const file = ['.', 'sub'].map((folder) => join(folder, '.claude/scheduled_tasks.json')).find(holdsJob) as string;
    const [task] = JSON.parse(this.sandbox.read(file) as string).tasks;
    const id = String(this.model.requests.length).padStart(8, '0');
    this.sandbox.write(file, JSON.stringify({ tasks: [{ ...task, id, createdAt: Date.UTC(2020, 0) }] }));
    await this.#ends(`${name}-due`, 2);
  }

  /** `/branch` copies the transcript from the disk, which lags behind the turn that has just ended. */
  async branchAfter(name: string): Promise<void> {
    const { sessionId } = await this.terminal.running();
    const projects = join(this.sandbox.home, '.claude/projects');
    const holdsTurn = (folder: string) =>
      this.sandbox.read(join(projects, folder, `${sessionId}.jsonl`))?.includes(`"text":"finished ${name}"`);
    await this.terminal.waitFor('the transcript to be written', () => fs.readdirSync(projects).some(holdsTurn));
    await this.terminal.switchSession('/branch');
  }

  /** Runs rewind-tui from another terminal. The model is in this process, so the command must not block it. */
  async run(args: readonly string[], cwd = this.sandbox.project): Promise<string> {
    const { status, stdout, stderr } = await this.sandbox.start('rewind-tui', args, { cwd }).done;
    if (status !== 0) throw new Error(`rewind-tui ${args.join(' ')} exited ${status}:\n${stdout}${stderr}`);
    return stdout;
  }

  /** Runs a command that must move or restart the agent, and returns what it printed. */
  async rewind(args: readonly string[], cwd?: string, mayRefuse = false): Promise<string> {
    const { pid } = await this.terminal.running();
    const printed = await this.run([...args, '--yes'], cwd);
    const isMoved = printed.includes('is on that session');
    if (!isMoved && !printed.includes('running again')) throw new Error(`The agent was not brought back:\n${printed}`);
    if (printed.includes('could not be moved as it ran') && !mayRefuse) throw new Error(`The mod refused:\n${printed}`);
    await this.terminal.started(isMoved ? undefined : pid);
    return printed;
  }

  /** The id that `log` lists a prompt under. */
  async idOf(prompt: string, cwd?: string): Promise<string> {
    const rows: { id: string; trigger: string; prompt: string | null }[] = JSON.parse(
      await this.run(['log', '--json', '-n', '400'], cwd),
    );
    const row = rows.find((one) => one.trigger === 'prompt' && one.prompt?.includes(prompt));
    if (!row) throw new Error(`The log has no prompt "${prompt}":\n${await this.run(['log'], cwd)}`);
    return row.id;
  }

  async #play(name: string, typed: string, calls: readonly Call[]): Promise<void> {
    this.model.script(name, ...calls.map((call) => [call]));
    await this.terminal.send(typed);
    await this.#ends(name, calls.length + 1);
  }

  /** Waits for a prompt's last request, and for the agent to rest after it. */
  async #ends(name: string, requests: number): Promise<void> {
    const last = await this.terminal.waitFor(`turn ${name} to end`, () => this.model.requestsFor(name)[requests - 1]);
    await this.terminal.rests(last.receivedAt);
  }
}
