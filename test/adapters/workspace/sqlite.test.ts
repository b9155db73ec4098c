import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { filesOfDatabase } from '../../../src/adapters/workspace/sqlite.ts';
import { folderBytes } from '../../../src/base/files.ts';
import { openFilesByLsof } from '../../../src/base/platform/open-files.ts';
import { saveCheckpoint } from '../../../src/operations/capture/save.ts';
import { execute } from '../../../src/operations/rewind/execute.ts';
import { planOperation } from '../../../src/operations/rewind/planner.ts';
import { effort } from '../../support/effort.ts';
import { describeIf, describeWith } from '../../support/needs.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { projectWith, sh } from '../../support/shell.ts';

const WAL = 'pragma journal_mode=wal';
const TABLE = 'create table t(x)';
/** The log stays behind, as when a server is killed. */
const KILLED = '.dbconfig no_ckpt_on_close on';
const rows = (amount: number, bytes = 40) =>
  `with recursive n(i) as (select 1 union all select i+1 from n where i<${amount}) insert into t select randomblob(${bytes}) from n`;

function sql(sandbox: Sandbox, ...commands: string[]): string {
  const { status, stdout, stderr } = sandbox.exec('sqlite3', ['app.db', ...commands]);
  if (status !== 0) throw new Error(stderr);
  return stdout.trim();
}

const checked = (sandbox: Sandbox) => sql(sandbox, 'pragma integrity_check', 'select count(*) from t');

/** A `sqlite3` that keeps the database open. */
async function serve(sandbox: Sandbox) {
  const server = spawn('sqlite3', ['app.db'], { cwd: sandbox.project, env: sandbox.env });
  sandbox.onDispose(() => server.kill('SIGKILL'));
  server.stdin.on('error', () => {}).write('select count(*) from t;\n');
  await once(server.stdout, 'data');
  const stop = () => server.kill('SIGKILL') && once(server, 'close');
  return { server, stop };
}

describeWith('sqlite3', 'a SQLite database', () => {
  test('in the tree goes back without the ignored log that was left since, and undo brings both', () => {
    const sandbox = new Sandbox();
    sandbox.write('.gitignore', '*-wal\n*-shm\n');
    sql(sandbox, WAL, TABLE, rows(1));
    const id = sandbox.save();
    sql(sandbox, rows(3000));
    sql(sandbox, KILLED, rows(5), 'create table u(y)');
    const later = sandbox.state();
    sandbox.ok('restore', id, '--yes', '--', 'app.db');
    expect(Object.keys(sandbox.files())).toEqual(['.gitignore', 'app.db']);
    sandbox.ok('undo', '--yes');
    expect(sandbox.state()).toEqual(later);
    expect(checked(sandbox)).toBe('ok\n3006');
    sandbox.ok('restore', id, '--yes');
    expect(checked(sandbox)).toBe('ok\n1');
  });

  test.each([
    ['only its log changed', [KILLED, 'delete from t']],
    ['its log was folded in', ['delete from t', rows(2000)]],
  ])('that is ignored comes back with its log when %s', async (_, commands) => {
    const sandbox = projectWith({});
    sql(sandbox, WAL, TABLE, rows(10));
    sql(sandbox, KILLED, rows(5));
    const session = await sandbox.session();
    await session.turn('Migrate', () => session.shell('./migrate', () => sql(sandbox, ...commands)));
    sandbox.ok('back', '--yes');
    expect(checked(sandbox)).toBe('ok\n15');
  });

  test('stays as a whole when the user has added to its log, or has excepted one of its files', async () => {
    const sandbox = projectWith({});
    sql(sandbox, WAL, TABLE, rows(10));
    const session = await sandbox.session();
    await session.turn('Migrate', () => session.shell('./migrate', () => sql(sandbox, rows(2000))));
    sql(sandbox, KILLED, rows(1));
    const [before, turn] = [sandbox.state(), sandbox.checkpoints('prompt')[0]?.id as string];
    expect(sandbox.ok('restore', turn, '--code', '--yes')).toMatch(
      /leave +app\.db +private, changed by you\n(?!.*app\.db)/,
    );
    sandbox.ok('revert', turn, '--yes');
    sandbox.ok('restore', turn, '--code', '--yes', '--include', 'app.db', '--except', 'app.db-wal');
    expect(sandbox.state()).toEqual(before);
    sandbox.ok('restore', turn, '--code', '--yes', '--include', 'app.db');
    expect(checked(sandbox)).toBe('ok\n10');
  });

  test.each(['during the turn', 'after the turn'])(
    'goes back once a server that only read it, from %s on, has closed it',
    async (when) => {
      const sandbox = projectWith({});
      sql(sandbox, WAL, TABLE, rows(2000));
      const session = await sandbox.session();
      const early = when === 'during the turn' ? await serve(sandbox) : undefined;
      await session.turn('Migrate', () => session.shell('./migrate', () => sql(sandbox, 'delete from t', rows(3))));
      const { server } = early ?? (await serve(sandbox));
      const turn = sandbox.checkpoints('prompt')[0]?.id as string;
      const { status, stdout } = sandbox.run('back', '--yes');
      expect([status, stdout]).toEqual([1, expect.stringContaining(`(process ${server.pid}) has it open`)]);
      server.stdin.end();
      await once(server, 'close');
      sandbox.ok('restore', turn, '--yes');
      expect(checked(sandbox)).toBe('ok\n2000');
      sandbox.ok('undo', '--yes');
      expect(checked(sandbox)).toBe('ok\n3');
    },
  );

  test('stays when its log cannot be saved, and a log stays when its database cannot', async () => {
    const sandbox = projectWith({});
    sandbox.configure({ private: { fileMegabytes: 0.1 } });
    sql(sandbox, WAL, TABLE, rows(10));
    const small = sandbox.save();
    sql(sandbox, rows(10));
    sql(sandbox, KILLED, rows(5000));
    expect(sandbox.ok('restore', small, '--yes', '--', 'app.db')).toContain('it goes back only with app.db-wal');
    expect(checked(sandbox)).toBe('ok\n5020');

    sql(sandbox, KILLED, rows(1));
    const large = sandbox.save();
    sql(sandbox, KILLED, rows(1));
    expect(sandbox.ok('restore', large, '--yes', '--include', '.')).toContain('it goes back only with app.db,');
    expect(checked(sandbox)).toBe('ok\n5022');
  });

  test('never goes back while a process has it open, and the plan names that process', async () => {
    const sandbox = projectWith({});
    sql(sandbox, WAL, TABLE, rows(10));
    const target = sandbox.save();
    sql(sandbox, rows(10));
    sandbox.write('a.txt', 'changed');
    const project = sandbox.open();
    const plan = planOperation(project, { kind: 'restore', target }, { include: ['app.db'] });
    const { server, stop } = await serve(sandbox);
    await expect(execute(project, plan)).rejects.toMatchObject({ code: 'plan-changed' });

    const { status, stdout } = sandbox.run('restore', target, '--yes', '--include', 'app.db');
    expect(stdout).toContain(`app.db was left as it is: sqlite3 (process ${server.pid}) has it open`);
    expect([status, sandbox.read('a.txt'), checked(sandbox)]).toEqual([1, 'a\n', 'ok\n20']);
    await stop();
    sandbox.ok('restore', target, '--yes', '--include', 'app.db');
    expect(checked(sandbox)).toBe('ok\n10');
  });

  describeWith('lsof', 'where there is no /proc', () => {
    test('has its user found by lsof', async () => {
      const sandbox = projectWith({});
      sql(sandbox, TABLE);
      const { server } = await serve(sandbox);
      const path = sandbox.path('app.db');
      expect(openFilesByLsof([path, `${path}-wal`])).toEqual([{ path, pid: server.pid, program: 'sqlite3' }]);
    });
  });

  test.each(['wal', 'delete'])('copied while a server writes in %s mode is sound, or marked', async (mode) => {
    const sandbox = projectWith({});
    sql(sandbox, `pragma journal_mode=${mode}`, TABLE, 'create index i on t(x)', rows(3000));
    const { server, stop } = await serve(sandbox);
    const change = `begin; delete from t where rowid in (select rowid from t order by random() limit 50); ${rows(50)}; commit;\n`;
    server.stdin.write(`pragma wal_autocheckpoint=200; pragma synchronous=off;\n${change.repeat(100_000)}`);
    const project = sandbox.open();
    // A busy writer without a log can spoil many copies in a row.
    for (let round = 0, unmarked = 0; unmarked < effort(12, 300) && round < 2000; round++) {
      if (project.store.snapshots.view(await saveCheckpoint(project)).extra.doubtful.size === 0) unmarked++;
    }
    await stop();

    const views = sandbox.checkpoints().map((checkpoint) => project.store.snapshots.view(checkpoint));
    const sound = views.filter((view) => view.file('app.db') && !view.extra.doubtful.has('app.db'));
    expect(new Set(sound.map((view) => view.private.root)).size).toBeGreaterThan(1);
    for (const view of sound) {
      const cwd = fs.mkdtempSync(join(sandbox.folder, 'copy-'));
      for (const path of filesOfDatabase('app.db')) {
        const item = view.file(path);
        if (item) fs.writeFileSync(join(cwd, path), project.store.content(item));
      }
      expect(
        sandbox.exec('sqlite3', ['app.db', 'pragma integrity_check', 'select count(*) from t'], { cwd }).stdout,
      ).toBe('ok\n3000\n');
    }
    process.stdout.write(`${views.length - sound.length} of ${views.length} copies in ${mode} mode were marked\n`);
  });

  test('whose log was not captured is called doubtful in the plan', () => {
    const sandbox = projectWith({});
    sandbox.configure({ private: { fileMegabytes: 0.1 } });
    sql(sandbox, WAL, TABLE, rows(10));
    sql(sandbox, KILLED, rows(5000));
    const id = sandbox.save();
    sh(sandbox, 'rm app.db*');
    expect(sandbox.ok('restore', id, '--yes', '--', 'app.db')).toContain('That copy of app.db is doubtful');
  });

  test('of 20 MB costs under 5 MB for thirty inserts', async () => {
    const sandbox = projectWith({});
    sql(sandbox, TABLE, rows(20_000, 1000));
    expect(fs.statSync(sandbox.path('app.db')).size).toBeGreaterThan(20e6);
    const project = sandbox.open();
    await saveCheckpoint(project);
    const first = folderBytes(sandbox.store.folder);
    for (let round = 0; round < 30; round++) {
      sql(sandbox, rows(1, 1000));
      await saveCheckpoint(project);
    }
    const added = folderBytes(sandbox.store.folder) - first;
    process.stdout.write(`Thirty inserts added ${added} bytes\n`);
    expect(added).toBeLessThan(5e6);
    sandbox.ok('restore', sandbox.checkpoints()[10]?.id as string, '--yes', '--', 'app.db');
    expect(checked(sandbox)).toBe('ok\n20010');
  });
});

describeIf(process.getuid?.() === 0 && process.platform === 'linux', 'root on Linux', 'a server in a container', () => {
  test.each([
    ['the same user', TABLE, false],
    ['root, whose open files the user cannot list', `${WAL}; ${TABLE}`, true],
  ])('keeps its database when it runs as %s', async (_, setUp, isUnprivileged) => {
    const sandbox = new Sandbox();
    sql(sandbox, setUp, rows(1));
    if (isUnprivileged) sandbox.dropPrivileges();
    const id = sandbox.save();
    sql(sandbox, rows(1));
    const inside = 'mount --bind . "$TMPDIR" && exec sqlite3 "$TMPDIR/app.db"';
    const server = spawn('unshare', ['-m', 'sh', '-c', inside], { cwd: sandbox.project, env: sandbox.env });
    sandbox.onDispose(() => server.kill('SIGKILL'));
    server.stdin.write('select count(*) from t;\n');
    await once(server.stdout, 'data');
    const { status, stdout } = sandbox.run('restore', id, '--yes');
    expect([status, stdout]).toEqual([1, expect.stringContaining(`sqlite3 (process ${server.pid}) has it open`)]);
    expect(checked(sandbox)).toBe('ok\n2');
  });
});
