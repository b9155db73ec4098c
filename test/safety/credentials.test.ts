// Credentials are planted by random routes, and looked for in all that leaves. Ordinary text must pass as it is.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { ScriptedSession } from '../../src/apps/demo/scripted-session.ts';
import { KNOWN_FORMS, privateKey, randomText } from '../support/credentials.ts';
import { effort, PATIENCE, SEED, seededRandom } from '../support/effort.ts';
import { connect } from '../support/mcp.ts';
import { Sandbox } from '../support/sandbox.ts';
import { sh } from '../support/shell.ts';

const ORDINARY = [
  'Add a password reset to the storefront',
  'connect to localhost as app in development',
  'the secret key is read from the token store',
  'postgres://postgres:postgres@localhost:5432/storefront',
  'revert 9f3b2a7c41d8e05b6a1c9d2f7e4b8a03c5d1e7f9 in UserProfileSettingsPanel',
];

class Story {
  readonly sandbox = new Sandbox();
  readonly planted: string[] = [];
  readonly ordinary: string[] = [];
  readonly log: string[] = [];
  readonly #random: () => number;
  readonly #privateFiles: string[] = [];
  session!: ScriptedSession;
  #serial = 0;

  constructor(seed: number) {
    this.#random = seededRandom(seed);
  }

  pick<T>(list: readonly T[]): T {
    return list[Math.floor(this.#random() * list.length)];
  }

  /** One that the gate can know: a token of a known form, or a value that is in a private file. */
  credential(): string {
    if (this.planted.length === 0 || this.#random() < 0.4) this.planted.push(this.pick(KNOWN_FORMS)(this.#random));
    return this.pick(this.planted.filter(({ length }) => length !== 64));
  }

  run(command: string): Promise<void> {
    return this.session.call('Bash', { command }, () => sh(this.sandbox, command));
  }

  settings(): [name: string, text: string] {
    const value = `${randomText(this.#random, 6)}7${randomText(this.#random, this.pick([5, 14, 30]))}`;
    const key = privateKey(this.#random);
    const [name, text] = this.pick([
      ['.env', `NODE_ENV=development\nAUTH_MODE=password\nPAY_KEY=${value}\n`],
      ['.env.local', `DATABASE_URL="postgres://app:${value}@localhost:5432/storefront"\r\n`],
      ['config.json', JSON.stringify({ host: 'localhost', password: value })],
      ['secrets.yml', `store:\n  token: ${value}\n`],
      ['deploy.pem', key.text],
    ]);
    this.planted.push(
      ...(name === 'deploy.pem' ? [key.lines[0], key.lines[7]] : []),
      ...(text.includes(value) ? [value] : [this.pick(KNOWN_FORMS)(this.#random)]),
    );
    return [`part${++this.#serial}/${name}`, text];
  }

  async addPrivateFile(): Promise<string> {
    const [path, text] = this.settings();
    await this.session.turn('Ignore the settings', () => this.run(`echo /${path} >> .gitignore`));
    if (this.#random() < 0.5) this.sandbox.write(path, text);
    else await this.session.turn('Write the settings', () => this.session.write(path, text));
    this.sandbox.save();
    this.#privateFiles.push(path);
    return path;
  }

  async privateFile(): Promise<string> {
    const there = this.#privateFiles.filter((path) => this.sandbox.read(path) !== null);
    return there.length > 0 ? this.pick(there) : this.addPrivateFile();
  }

  readonly routes: Record<string, () => Promise<unknown>> = {
    settings: () => this.addPrivateFile(),
    copy: async () => {
      const [from, to] = [await this.privateFile(), `copy${++this.#serial}`];
      await this.session.turn('Back it up', async () => {
        await this.run(`cp ${from} ${to}`);
        if (this.#random() < 0.6) await this.run(`rm ${to}`);
      });
    },
    print: async () => {
      const path = await this.privateFile();
      await this.session.turn('Show it', () => this.run(`cat < ./${path}`), `It says:\n${this.sandbox.read(path)}`);
    },
    delete: async () => this.sandbox.remove(await this.privateFile()),
    prompt: () => {
      const prompt = `${'please '.repeat(this.pick([0, 7, 14]))}use ${this.credential()}`;
      return this.session.turn(prompt, () => this.session.write('a.txt', `${++this.#serial}\n`));
    },
    command: () =>
      this.session.turn('Call it', () => this.run(`: ${'-v '.repeat(this.pick([0, 30]))}--token=${this.credential()}`)),
    source: () =>
      this.session.turn('Wire it', () =>
        this.session.write(`src${++this.#serial}.js`, `use('${this.credential()}');\n`),
      ),
    save: async () => this.sandbox.save('-m', `works with ${this.credential()}`),
    rewindRules: async () => this.sandbox.ok('restore', 'start', '--yes', '--', '.gitignore'),
    ordinary: () => {
      const text = `${this.pick(ORDINARY)} ${++this.#serial}`;
      this.ordinary.push(text);
      return this.session.turn(text, () => this.session.write(`plain${this.#serial}.txt`, `file: ${text}\n`));
    },
  };
}

async function mcpReplies(sandbox: Sandbox): Promise<string> {
  const { call } = await connect(sandbox);
  const replies = [await call('list'), await call('list', { page: 2 }), await call('search', { query: 'use' })];
  for (const page of [1, 2])
    replies.push(await call('resume', { level: 'full', page }), await call('diff', { from: 'start', page }));
  for (const { id } of sandbox.checkpoints('pre-tool'))
    replies.push(await call('diff', { from: 'start', to: id }), await call('restore', { ref: id }));
  for (const path of Object.keys(sandbox.files())) replies.push(await call('blame', { path }));
  return replies.join('\n');
}

test.each(Array.from({ length: effort(6, 100) }, (_, index) => SEED + index * 7919))(
  'no credential leaves, and ordinary text does (seed %i)',
  async (seed) => {
    const story = new Story(seed);
    const { sandbox, routes, log } = story;
    const remote = join(sandbox.home, 'remote.git');
    sandbox.writeAll({ '.gitignore': '*.log\n', 'a.txt': 'a\n' });
    sandbox.commit();
    sh(sandbox, `git init -q --bare ${remote}; git config user.name Test; git config user.email test@example.com`);
    sandbox.save('--pin', 'start');
    story.session = await sandbox.session();
    for (let step = 0; step < 10; step++) {
      log.push(step % 5 === 0 ? 'ordinary' : story.pick(Object.keys(routes)));
      await routes[log[step]]();
      if (step === 4) sandbox.ok('sync', remote, '--with-conversation', '--yes');
    }
    sandbox.save();
    sandbox.ok('sync', remote, '--with-conversation', '--yes');
    if (sandbox.run('publish').status !== 0) {
      expect(sandbox.refusal('publish')).toContain('holds a credential');
      sh(sandbox, 'rm -f copy* src*');
      sandbox.save();
      sandbox.ok('publish', '--compact');
    }

    const objectsOf = (folder: string) =>
      sandbox.git(`--git-dir=${folder}`, 'cat-file', '--batch-all-objects', '--batch');
    const outlets = {
      sync: objectsOf(remote),
      publish: objectsOf(sandbox.path('.git')),
      export: sandbox.ok('export'),
      mcp: await mcpReplies(sandbox),
    };
    for (const [name, text] of Object.entries(outlets)) {
      // The start of a long token gives nothing away, and more than that does.
      expect(
        story.planted.filter((secret) => text.includes(secret.slice(0, 24))),
        `${name} after ${log}`,
      ).toEqual([]);
      expect(
        story.ordinary.filter(
          (own) => !text.includes(`file: ${own}`) || !text.replaceAll(`file: ${own}`, '').includes(own),
        ),
        name,
      ).toEqual([]);
    }
  },
  PATIENCE,
);
