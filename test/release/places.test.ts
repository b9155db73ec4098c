// Holds this build to the stores that `places.ts` left under each release that played it.
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { FIXTURES } from '../support/sandbox.ts';
import { openScreen } from '../support/screen.tsx';
import { digestsIn, jsonIn, PLACES, readingsOfPlaces } from './places.ts';
import { unpackHome } from './unpack.ts';

const releases = fs.readdirSync(FIXTURES).filter((name) => fs.existsSync(join(FIXTURES, name, 'places.json')));

describe.each(releases)('%s', (release) => {
  function unpack() {
    const text = fs.readFileSync(join(FIXTURES, release, 'places.json'), 'utf8');
    const { sandbox: oldName, stores } = JSON.parse(text);
    const { sandbox, moved } = unpackHome(join(FIXTURES, release, 'places.tar.gz'), oldName, stores);
    return { sandbox, expected: JSON.parse(moved(text)) };
  }

  test('each store gives the same answers, and restores its private files too', () => {
    const { sandbox, expected } = unpack();
    expect(readingsOfPlaces(sandbox)).toMatchObject(expected.readings);
    const restore = (place: string, pin: string) => jsonIn(sandbox, place, 'restore', pin, '--include', '.', '--yes');
    for (const place of PLACES) restore(place, 'start');
    expect([sandbox.read('notes/plan.md'), sandbox.read('.env')]).toEqual(['The only copy\n', 'KEY=first-secret\n']);
    expect(sandbox.read('data/table.csv')).toMatch(/39999,279993\n$/);
    for (const place of PLACES) {
      jsonIn(sandbox, place, 'gc');
      restore(place, 'end');
      expect(digestsIn(sandbox, place), place).toEqual(expected.ends[place]);
    }
  });

  test('its conversation is taken back in every place, and that is undone', () => {
    const { sandbox } = unpack();
    const made = () => PLACES.filter((place) => sandbox.read(join(sandbox.home, place, 'made.txt')));
    sandbox.ok('back', '--yes');
    expect(made()).toEqual(['project-api']);
    sandbox.ok('undo', '--yes');
    expect(made()).toEqual(PLACES);
  });

  test('the hunk that was kept stays out of the next review', async () => {
    const screen = await openScreen(unpack().sandbox);
    expect(await screen.press('v')).toContain('undecided');
    expect(screen.text).not.toMatch(/\+ kept/);
  });

  test('its copies of commits rebuild a deleted repository', () => {
    const { sandbox } = unpack();
    sandbox.remove('.git');
    sandbox.ok('restore', 'end', '--git', '--everything', '--yes');
    expect(sandbox.git('log', '--format=%s')).toBe('Unpushed\nBase\n');
    expect(sandbox.git('show', 'stash@{0}:committed.txt')).toBe('stashed\n');
  });
});
