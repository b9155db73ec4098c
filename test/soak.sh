#!/bin/sh
# The randomised tests at length, then the real Claude Code: rewound 50 times, and through a long day of 300 operations.
# Give a seed to repeat a run.
set -eu
cd "$(dirname "$0")/.."
export REWIND_TEST_SOAK="${1:-$(date +%s)}"
echo "Seed $REWIND_TEST_SOAK"
grep -rl --include='*.test.ts' --exclude-dir=real-agents support/effort.ts test |
  xargs node node_modules/vitest/vitest.mjs run --project default --project long --reporter verbose
sh test/real-agents/run.sh --project agents --reporter verbose -t 'again and again|a long day'
