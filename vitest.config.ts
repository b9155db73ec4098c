import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { INK_PACKAGES, replaceInkModulesInTests } from './scripts/ink-replacements.mjs';

// The test that installs the package needs npm's registry and cache. It gets these, and nothing else from outside.
const npmSettings = Object.entries(process.env).filter(([name]) =>
  /^(npm_config_(registry|cache|userconfig|globalconfig|cafile|\w*proxy)|\w+_proxy|NODE_EXTRA_CA_CERTS)$/i.test(name),
);
const shared = {
  setupFiles: ['test/support/setup.ts'],
  env: { REWIND_TEST_NPM: JSON.stringify(Object.fromEntries(npmSettings)) },
  testTimeout: 60_000,
  hookTimeout: 60_000,
  server: { deps: { inline: [INK_PACKAGES] } },
};

/** The main stories, which run a second time on Linux with the product's macOS side selected. */
const MACOS_STORIES = [
  'test/adapters/terminals/run.test.ts',
  'test/adapters/workspace/watchers.test.ts',
  'test/apps/cli/commands.test.ts',
  'test/apps/recorder/notes.test.ts',
  'test/apps/recorder/recorder.test.ts',
  'test/base/platform-costs.test.ts',
  'test/base/processes.test.ts',
  'test/operations/agents/exact-flags.test.ts',
  'test/operations/agents/restart.test.ts',
  'test/operations/capture/hook.test.ts',
  'test/operations/rewind/files/no-loss.test.ts',
  'test/operations/setup/doctor.test.ts',
];

/**
 * The slower randomised tests, and those that go through a long list of faults, install or replay a whole release, restart an
 * agent in a real terminal, or exchange history with a remote. So that `npm test` takes under five minutes on two slow cores, the
 * longest stories of git, worktrees, branches, private files and the browser are here too.
 */
const LONG = [
  'test/adapters/agents/cut.test.ts',
  'test/adapters/terminals/{run,screen}.test.ts',
  'test/adapters/workspace/{ignore-rules,private,scanner,sqlite}.test.ts',
  'test/apps/browser/{overview,review,terminal,typing}.test.ts',
  'test/apps/recorder/{chaos,equals-scan,health,recorder}.test.ts',
  'test/docs/examples.test.ts',
  'test/model/{agreement,merges}.test.ts',
  'test/operations/agents/{across-projects,restart,worktree-agent}.test.ts',
  'test/operations/bisect/bisect.test.ts',
  'test/operations/capture/{following,reused-path}.test.ts',
  'test/operations/gate/{gate,private-files}.test.ts',
  'test/operations/inspect/{blame,blame-through-git,commits}.test.ts',
  'test/operations/publish/*.test.ts',
  'test/operations/report/flags.test.ts',
  'test/operations/rewind/branches.test.ts',
  'test/operations/rewind/files/{completeness,irreplaceable,private,users-work}.test.ts',
  'test/operations/rewind/git/{by-default,by-request,destructive-commands,histories,repository-kinds}.test.ts',
  'test/operations/setup/{doctor,launcher,not-recording,owned-files,package}.test.ts',
  'test/operations/sync/sync.test.ts',
  'test/operations/worktrees/{histories,places,worktrees}.test.ts',
  'test/release/*.test.ts',
  'test/safety/{crash-git,limits}.test.ts',
];

export default defineConfig({
  esbuild: { jsx: 'automatic' },
  test: {
    globalSetup: ['test/support/global-setup.ts'],
    // A test often waits for another process, so there is one worker more than there are cores, up to eight.
    maxWorkers: Math.min(8, availableParallelism() + 1),
    projects: [
      {
        plugins: [replaceInkModulesInTests()],
        test: {
          ...shared,
          name: 'default',
          include: ['test/**/*.test.{ts,tsx}'],
          exclude: ['test/real-agents/**', ...LONG],
          // Loading the source again for each file would take a fifth of the run.
          isolate: false,
        },
      },
      { plugins: [replaceInkModulesInTests()], test: { ...shared, name: 'long', include: LONG } },
      {
        plugins: [replaceInkModulesInTests()],
        test: {
          ...shared,
          name: 'macos',
          include: MACOS_STORIES,
          setupFiles: ['test/support/macos-setup.ts', ...shared.setupFiles],
        },
      },
      {
        plugins: [replaceInkModulesInTests()],
        test: {
          ...shared,
          name: 'agents',
          include: ['test/real-agents/*.test.ts'],
          testTimeout: 120_000,
          fileParallelism: false,
        },
      },
      { test: { ...shared, name: 'speed', include: ['test/real-agents/speed.ts'], disableConsoleIntercept: true } },
      { test: { ...shared, name: 'recording', include: ['test/media/recording.ts'], testTimeout: 120_000 } },
    ],
  },
});
