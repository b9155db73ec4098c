name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      matrix:
        node: [20, lts/*]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
      # As root, for the network namespace and the small file system. The runner's conda supplies jj, and Node 22 for Pi.
      - run: sudo env "PATH=$PATH:$CONDA/bin" .ci/run
  macos:
    runs-on: macos-15
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: brew install tmux fish jj
      - run: npm ci --no-audit --no-fund
      # The main stories, and the launcher under the real /bin/sh. The real agents are run only on Linux.
      - run: npm run test:macos
      - run: npx vitest run --project default --project long test/base test/adapters/workspace test/apps/recorder test/operations/{setup,gate,publish,sync,worktrees}
