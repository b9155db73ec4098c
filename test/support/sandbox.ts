// A throwaway home with one project in it, and an environment built from nothing.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { hookCommand, printingHookCommand } from '../../src/adapters/agents/hooks/hook-line.ts';
import { ScriptedSession } from '../../src/apps/demo/scripted-session.ts';
import { dataFolder, type Host } from '../../src/base/host.ts';
import { decodePath, systemPath } from '../../src/base/path-bytes.ts';
import { processInfo } from '../../src/base/processes.ts';
import { openOrCreateContext } from '../../src/operations/core/context.ts';
import { type Checkpoint, type Context, HOOK_LIMIT, handleHook, type JsonObject } from '../../src/operations/index.ts';
import { installLauncher } from '../../src/operations/setup/launcher.ts';
import { hashObject } from '../../src/store/object-id.ts';
import { openOrCreateStore } from '../../src/store/open-store.ts';
import type { Store } from '../../src/store/store.ts';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url)).replace(/\/$/, '');
export const FIXTURES = join(ROOT, 'test/fixtures');

export interface Result {
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

export interface RunOptions {
  readonly input?: string | Buffer;
  readonly cwd?: string;
  readonly env?: Record<string, string>;
}

const open = new Set<Sandbox>();

export async function disposeSandboxes(): Promise<void> {
  for (const sandbox of open) await sandbox.dispose();
}

export function findProgram(name: string): string | undefined {
  return process.env.PATH?.split(':')
    .map((folder) => join(folder, name))
    .find(fs.existsSync);
}

/** A dying process loses its command line, and so leaves `workers()`, some time before it has ended. */
export async function killAndWait(pid: number): Promise<void> {
  process.kill(pid, 'SIGKILL');
  await until(() => !processInfo(pid), `process ${pid} to end`);
}

export class Sandbox {
  readonly folder = fs.realpathSync(fs.mkdtempSync('/tmp/rewind-'));
  readonly home = join(this.folder, 'home');
  readonly bin = join(this.folder, 'bin');
  readonly project: string;
  readonly env: Record<string, string>;
  /** Added to the clock of everything that runs in this process. */
  skew = 0;
  /** Set to run the product as another user than the one who runs the tests. */
  user: { uid: number; gid: number } | undefined;
  readonly #cleanUps: (() => unknown)[] = [];

  constructor({ git = true, name = 'project' } = {}) {
    open.add(this);
    this.project = join(this.home, name);
    for (const folder of [this.project, this.bin, join(this.folder, 'run'), join(this.folder, 'tmp')])
      fs.mkdirSync(folder, { recursive: true });
    // The PATH holds only what is linked here and the system's own tools, so no agent of the user's is found.
    for (const program of ['git', 'tmux', 'jj'])
      if (findProgram(program)) this.link(program, findProgram(program) as string);
    this.link('node', process.execPath);
    this.link('rewind-tui', join(ROOT, 'dist/cli.js'));
    this.env = {
      HOME: this.home,
      PATH: `${this.bin}:${systemTools()}`,
      XDG_CONFIG_HOME: join(this.home, '.config'),
      XDG_DATA_HOME: join(this.home, '.local/share'),
      ...(process.env.REWIND_TEST_CACHE && { XDG_CACHE_HOME: process.env.REWIND_TEST_CACHE }),
      ...(process.platform === 'linux' && { XDG_RUNTIME_DIR: join(this.folder, 'run') }),
      TMPDIR: join(this.folder, 'tmp'),
      TMUX_TMPDIR: join(this.folder, 'tmp'),
      LANG: 'C.UTF-8',
      TERM: 'xterm-256color',
      SHELL: '/bin/bash',
      HISTFILE: '/dev/null',
      ...(process.env.NODE_V8_COVERAGE && { NODE_V8_COVERAGE: process.env.NODE_V8_COVERAGE }),
    };
    if (git) this.git('init', '--quiet', '--initial-branch=main', '--template=');
  }

  get host(): Host {
    return {
      env: this.env,
      home: this.home,
      cwd: this.project,
      node: process.execPath,
      packageRoot: ROOT,
      now: () => Date.now() + this.skew,
    };
  }

  open(): Context {
    return openOrCreateContext(this.host);
  }

  /** Moves the cache of compiled code into this home, for a test of which files the product leaves. */
  withOwnCache(): this {
    delete this.env.XDG_CACHE_HOME;
    return this;
  }

  link(name: string, target: string): void {
    fs.rmSync(join(this.bin, name), { force: true });
    fs.symlinkSync(target, join(this.bin, name));
  }

  path(path: string): string {
    return join(this.project, path);
  }

  /** A relative path is in the project. */
  write(path: string, content: string | Buffer, mode?: number): void {
    const file = path.startsWith('/') ? path : this.path(path);
    fs.mkdirSync(systemPath(dirname(file)), { recursive: true });
    fs.writeFileSync(systemPath(file), content);
    if (mode !== undefined) fs.chmodSync(systemPath(file), mode);
  }

  writeAll(files: Record<string, string | Buffer>): void {
    for (const [path, content] of Object.entries(files)) this.write(path, content);
  }

  read(path: string): string | null {
    const file = systemPath(path.startsWith('/') ? path : this.path(path));
    return fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : null;
  }

  remove(path: string): void {
    fs.rmSync(systemPath(this.path(path)), { recursive: true });
  }

  configure(settings: JsonObject): void {
    this.write(join(this.home, '.config/rewind-tui/config.json'), JSON.stringify(settings));
  }

  /** Every file, link and folder, with its mode and bytes. Any `.git` is left out unless it is the folder asked for. */
  state(folder = this.project, prefix = ''): Record<string, string> {
    const found: Record<string, string> = {};
    for (const name of fs
      .readdirSync(systemPath(folder), 'buffer')
      .map(decodePath)
      .filter((entry) => entry !== '.git')) {
      const path = systemPath(`${folder}/${name}`);
      const stats = fs.lstatSync(path);
      const mode = (stats.mode & 0o7777).toString(8);
      if (stats.isDirectory())
        Object.assign(found, { [`${prefix}${name}/`]: mode }, this.state(`${folder}/${name}`, `${prefix}${name}/`));
      else if (stats.isSymbolicLink()) found[prefix + name] = `-> ${fs.readlinkSync(path, 'latin1')}`;
      else found[prefix + name] = `${mode} ${stats.isFile() ? fs.readFileSync(path, 'latin1') : 'special'}`;
    }
    return found;
  }

  exec(program: string, args: readonly string[], { input = '', cwd = this.project, env }: RunOptions = {}): Result {
    const options = {
      input,
      cwd,
      env: { ...this.env, ...env },
      encoding: 'utf8',
      maxBuffer: 1 << 28,
      timeout: 120_000,
      ...this.user,
    } as const;
    const { status, stdout, stderr, error } = spawnSync(program, args, options);
    if (error && status === null) throw error;
    return { status, stdout, stderr };
  }

  /** The same without blocking, for running several at once or beside a server in this process. */
  start(program: string, args: readonly string[], { input = '', cwd = this.project, env }: RunOptions = {}) {
    const child = spawn(program, args, { cwd, env: { ...this.env, ...env }, ...this.user });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'] as const) {
      child[name].on('data', (chunk) => {
        output[name] += chunk;
      });
    }
    child.stdin.on('error', () => {}).end(input);
    this.onDispose(() => child.kill('SIGKILL'));
    return {
      child,
      done: new Promise<Result>((resolve) => child.on('close', (status) => resolve({ status, ...output }))),
    };
  }

  run(...args: string[]): Result {
    return this.exec('rewind-tui', args);
  }

  /** Runs a command that must succeed, and returns what it printed. */
  ok(...args: string[]): string {
    const { status, stdout, stderr } = this.run(...args);
    if (status !== 0) throw new Error(`rewind-tui ${args.join(' ')} exited ${status}:\n${stdout}${stderr}`);
    return stdout;
  }

  json(command: string, ...args: string[]) {
    return JSON.parse(this.ok(command, '--json', ...args));
  }

  save(...args: string[]): string {
    return this.json('save', ...args).id;
  }

  git(...args: string[]): string {
    const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
    return execFileSync('git', [...identity, ...args], {
      cwd: this.project,
      env: this.env,
      encoding: 'utf8',
      stdio: 'pipe',
      maxBuffer: 1 << 28,
    });
  }

  /** Runs a command that must be refused, and returns its message. */
  refusal(...args: string[]): string {
    const { status, stdout, stderr } = this.run(...args);
    if (status !== 1 || /^\s+at /m.test(stderr))
      throw new Error(`rewind-tui ${args.join(' ')} exited ${status}:\n${stdout}${stderr}`);
    return stderr;
  }

  get store(): Store {
    return openOrCreateStore(this.host, this.project);
  }

  /** Oldest first. */
  checkpoints(trigger?: string): Checkpoint[] {
    return Array.from(this.store.journal.oldestFirst(), ({ entry }) => entry).filter(
      (entry) => !trigger || entry.trigger === trigger,
    );
  }

  /** The text of each file in a checkpoint's tree; by default the newest. */
  captured(checkpoint = this.checkpoints().at(-1)): Record<string, string> {
    const { trees, objects } = this.store;
    const tree = checkpoint?.tree as string;
    const found: Record<string, string> = {};
    trees.compare(null, tree, (path, isFolder) => {
      if (!isFolder) found[path] = objects.read(trees.lookUp(tree, path)?.id as string).toString('latin1');
    });
    return found;
  }

  /** The same for the files as they are now. */
  files(folder?: string): Record<string, string> {
    const files = Object.entries(this.state(folder)).filter(([path]) => !path.endsWith('/'));
    return Object.fromEntries(files.map(([path, state]) => [path, state.slice(state.indexOf(' ') + 1)]));
  }

  /** Where the store keeps a text that has not been packed. */
  objectFile(text: string): string {
    const id = hashObject('blob', Buffer.from(text));
    return join(this.store.folder, 'objects', id.slice(0, 2), id.slice(2));
  }

  /** From here on, programs run as a user who is not root, from a copy of the package that this user can read. */
  dropPrivileges(): void {
    if (process.getuid?.() !== 0) return;
    this.withOwnCache();
    const copy = join(this.folder, 'package');
    for (const name of ['dist', 'hooks', 'themes']) fs.cpSync(join(ROOT, name), join(copy, name), { recursive: true });
    const user = { uid: 65_534, gid: 65_534 };
    const node =
      spawnSync(process.execPath, ['-v'], { ...user, cwd: '/' }).status === 0 ? process.execPath : join(copy, 'node');
    if (node !== process.execPath) fs.copyFileSync(process.execPath, node);
    this.link('node', node);
    this.link('rewind-tui', join(copy, 'dist/cli.js'));
    installLauncher({ ...this.host, node, packageRoot: copy });
    this.exec('chown', ['-Rh', '65534:65534', this.folder]);
    this.user = user;
  }

  commit(message = 'Commit'): void {
    this.git('add', '--all');
    this.git('commit', '--quiet', '--allow-empty', '-m', message);
  }

  /** Throws unless git accepts the store. */
  fsck(): void {
    this.git(`--git-dir=${this.store.folder}`, 'fsck', '--strict', '--no-dangling');
  }

  /** Handles a payload in this process. */
  fire(payload: JsonObject | string, agent = 'claude', limit = HOOK_LIMIT): Promise<unknown> {
    const { host } = this;
    return handleHook(host, {
      agent,
      caller: 0,
      deadline: host.now() + limit,
      readPayload: () => Buffer.from(typeof payload === 'string' ? payload : JSON.stringify(payload)),
    });
  }

  /** Runs the very line that `init` installs: the silent one, or the one for prompts and session starts. */
  installedHook(
    payload: JsonObject | string,
    { agent = 'claude', mayPrint = false, ...options }: RunOptions & { agent?: string; mayPrint?: boolean } = {},
  ): Promise<Result> {
    const input = typeof payload === 'string' ? payload : JSON.stringify(payload);
    const line = mayPrint ? printingHookCommand(agent) : hookCommand(agent);
    return this.start('/bin/sh', ['-c', line], { ...options, input }).done;
  }

  /** A scripted Claude Code session, whose hooks run in this process or through the installed line. */
  session(through: 'process' | 'launcher' = 'process', id?: string): Promise<ScriptedSession> {
    if (through === 'launcher' && !this.user) installLauncher(this.host);
    const fire = (payload: JsonObject) => (through === 'process' ? this.fire(payload) : this.installedHook(payload));
    return new ScriptedSession(this.home, this.project, fire, id).start();
  }

  onDispose(cleanUp: () => unknown): void {
    this.#cleanUps.push(cleanUp);
  }

  /** The recorders and other detached jobs that hooks have started for this sandbox's projects. */
  workers(): number[] {
    const listed = execFileSync('ps', ['-ww', '-eo', 'pid=,args='], { encoding: 'utf8', env: this.env }).split('\n');
    return listed
      .filter((line) => line.includes('dist/worker.js ') && line.includes(` ${this.folder}/`))
      .map((line) => Number.parseInt(line, 10));
  }

  async #endWorkers(): Promise<void> {
    if (!fs.existsSync(dataFolder(this.host))) return;
    await until(() => {
      const pids = this.workers();
      for (const pid of pids) process.kill(pid, 'SIGKILL');
      return pids.length === 0;
    }, 'the workers to end');
  }

  async dispose(): Promise<void> {
    open.delete(this);
    for (const cleanUp of this.#cleanUps.splice(0).reverse()) await cleanUp();
    await this.#endWorkers();
    if (process.getuid?.() !== 0) spawnSync('chmod', ['-R', 'u+rwX', this.folder]);
    // A program that has just been hung up on may write a last file.
    await until(() => spawnSync('rm', ['-rf', this.folder]).status === 0, 'the sandbox to be removed');
  }
}

const AGENT_PROGRAMS = ['claude', 'droid', 'codex', 'gemini', 'copilot', 'pi', 'opencode', 'rewind-tui'];
let toolsPath: string | undefined;

/** The system's folders of programs; or, where an agent is installed among them, links to all but that. */
function systemTools(): string {
  const folders = ['/usr/bin', '/bin', '/usr/sbin', '/sbin'];
  if (toolsPath) return toolsPath;
  if (!folders.some((folder) => AGENT_PROGRAMS.some((name) => fs.existsSync(join(folder, name)))))
    return folders.join(':');
  const links = fs.mkdtempSync('/tmp/rewind-tools-');
  fs.chmodSync(links, 0o755);
  process.on('exit', () => fs.rmSync(links, { recursive: true }));
  const programs = new Map(
    folders.flatMap((folder) => fs.readdirSync(folder).map((name) => [name, join(folder, name)] as const)),
  );
  for (const [name, path] of programs) if (!AGENT_PROGRAMS.includes(name)) fs.symlinkSync(path, join(links, name));
  toolsPath = links;
  return links;
}

/** Polls until `check` is truthy and does not throw. */
export async function until<T>(
  check: () => T,
  what: string | (() => string) = String(check),
  limit = 20_000,
): Promise<NonNullable<T>> {
  let failure: unknown;
  for (
    const started = Date.now();
    Date.now() - started < limit;
    await new Promise((resolve) => setTimeout(resolve, 20))
  ) {
    try {
      const found = check();
      if (found) return found;
    } catch (error) {
      failure = error;
    }
  }
  throw new Error(`Timed out waiting for ${typeof what === 'string' ? what : what()}`, { cause: failure });
}
