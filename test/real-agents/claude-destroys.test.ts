// The real Claude Code destroys what git never had, and is rewound with it.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { gitState, richProject } from '../support/rich-project.ts';
import { ClaudeBench } from './claude-bench.ts';

test.each(['git clean -fdx', 'git reset --hard HEAD~2 && git stash drop && git branch -D feature/x', 'rm -rf .git'])(
  '%s',
  async (command) => {
    const bench = await ClaudeBench.create();
    const sandbox = richProject(bench.sandbox);
    const everything = () => ({ files: sandbox.state(), git: gitState(sandbox) });
    await bench.launchFromShell();
    await bench.turn('warm');
    const before = everything();
    const turn = bench.turn('destroy', [bench.bash(command)]);
    // It asks before it touches `.git`, whatever is allowed, and this user agrees.
    if (command.includes('.git')) {
      await bench.pane.sees(/Do you want to proceed/);
      await sleep(500);
      bench.pane.press('Enter');
    }
    await turn;
    const outcome = await bench.rewind('back', '--git');
    expect(outcome.written.length + (outcome.git?.done.length ?? 0)).toBeGreaterThan(0);
    expect(everything()).toEqual(before);
    expect(await bench.remembered()).toEqual(['[warm]', 'finished warm']);
  },
);
