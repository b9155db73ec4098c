#!/bin/sh
# The randomised tests at length, and the real Claude Code rewound 50 times. Give a seed to repeat a run.
set -eu
cd "$(dirname "$0")/.."
export REWIND_TEST_SOAK="${1:-$(date +%s)}"
echo "Seed $REWIND_TEST_SOAK"
node node_modules/vitest/vitest.mjs run --project default --reporter verbose test/safety test/model test/recorder
sh test/agents/run.sh --project agents --reporter verbose -t 'again and again'
