// `npm run pin-release`, on the commit that is released: writes what every later build is held to.
import fs from 'node:fs';
import { basename, join, relative } from 'node:path';
import { create } from 'tar';
import { FIXTURES, ROOT, Sandbox } from '../support/sandbox.ts';
import { readInterface } from './interface.ts';
import { jsonIn, PLACES, playPlaces, readingsOfPlaces } from './places.ts';
import { playStory, readings } from './story.ts';

const { version } = JSON.parse(fs.readFileSync(join(ROOT, 'package.json'), 'utf8'));
const folder = join(FIXTURES, `release-${version}`);
if (fs.existsSync(folder)) throw new Error(`${version} is pinned already. A release's fixtures are never replaced.`);

const [sandbox, second] = [new Sandbox(), new Sandbox()];

function pack(name: string, { home }: Sandbox, kept: string[]): void {
  // The stat cache and the list of processes are true only of the machine that wrote them.
  const filter = (path: string) => !/\/(cache\/(stat|sync)|local\/agents)/.test(path);
  create({ file: join(folder, `${name}.tar.gz`), cwd: home, gzip: true, sync: true, filter }, kept);
}

try {
  const names = await readInterface(sandbox);
  const { outputs, states, settings } = await playStory(sandbox);
  const store = relative(sandbox.home, sandbox.json('status').store);
  const expected = { sandbox: basename(sandbox.folder), store, states, readings: readings(sandbox) };
  const ends = await playPlaces(second);
  const stores = Object.fromEntries(
    PLACES.map((place) => [place, relative(second.home, jsonIn(second, place, 'status').store)]),
  );
  const places = { sandbox: basename(second.folder), stores, ends, readings: readingsOfPlaces(second) };
  fs.mkdirSync(folder);
  for (const [name, value] of Object.entries({ interface: names, outputs, settings, expected, places }))
    fs.writeFileSync(join(folder, `${name}.json`), `${JSON.stringify(value, null, 1)}\n`);
  pack('home', sandbox, [store, 'project', 'project-aside', 'project-brief', 'remote.git', '.claude/projects']);
  const sessions = ['.claude/projects', '.local/share/rewind-tui/sessions'];
  pack('places', second, [...Object.values(stores), ...PLACES, ...sessions]);
} finally {
  await sandbox.dispose();
  await second.dispose();
}
