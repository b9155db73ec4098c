// Local state may be from another version, or damaged. JSON of the wrong shape counts as missing.
import { expect, test } from 'vitest';
import { problemsFile, readProblems } from '../../src/store/problems.ts';
import { readResumeNote, saveResumeNote } from '../../src/store/resume-note.ts';
import { readSummaryCache } from '../../src/store/summary-cache.ts';
import { RECORDINGS, replay } from '../support/fixtures.ts';
import { Sandbox } from '../support/sandbox.ts';

test.each(['[]', '{"version":3,"offset":0,"mark":"","summary":{},"pid":"1","argv":7,"waiting":true}'])(
  'commands go on when every file of local state holds %s',
  async (json) => {
    const sandbox = new Sandbox();
    await replay(sandbox, RECORDINGS.simple);
    const { store } = sandbox;
    const { checkpoints } = sandbox.json('status');
    const local = ['resume.json', 'scanning.json', 'agents/1-1.json'].map((name) => store.localPath(name));
    for (const file of [...local, store.cachePath('summary.json'), problemsFile(sandbox.host)])
      sandbox.write(file, json);
    expect(sandbox.json('status')).toMatchObject({ checkpoints, sessions: [], problems: [] });
    expect(readProblems(sandbox.host, '/', true)).toEqual([]);
    expect(sandbox.refusal('resume')).toContain('No conversation has been rewound here.');
  },
);

test('the summary comes back from its cache with every field', async () => {
  const sandbox = new Sandbox();
  await replay(sandbox, RECORDINGS.parallel);
  sandbox.ok('pin', 'HEAD', 'here');
  sandbox.ok('back', '--in-place', '--yes');
  sandbox.ok('undo', '--yes');
  const file = sandbox.store.cachePath('summary.json');
  expect(readSummaryCache(file)).toEqual(JSON.parse(sandbox.read(file) ?? ''));
});

test("the resume note keeps the release's field names on disk", () => {
  const sandbox = new Sandbox();
  sandbox.save();
  const { store } = sandbox;
  const session = { agent: 'claude', session: 'b', transcript: '/b.jsonl', conversation: 'a' };
  const common = { ...session, argv: [], cwd: '/', prompt: null, waiting: true };
  saveResumeNote(store, { ...common, oldSessionPrompted: true });
  expect(JSON.parse(sandbox.read(store.localPath('resume.json')) ?? '')).toEqual({ ...common, strayed: true });
  expect(readResumeNote(store)).toEqual({ ...common, oldSessionPrompted: true });
});
