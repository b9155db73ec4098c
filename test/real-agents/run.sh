#!/bin/sh
# Installs the pinned real agents under .agents/, then runs the tests in test/real-agents/ (or vitest with the given
# arguments) in a network namespace that has only loopback, with an empty environment.
set -eu
cd "$(dirname "$0")/../.."

case $(uname -s)-$(uname -m) in
Linux-x86_64) platform=linux-x64 ;;
Linux-aarch64) platform=linux-arm64 ;;
*) echo "The real agents are only run on Linux, where they can be cut off from the network." >&2; exit 1 ;;
esac
for program in tmux unshare ip; do
  PATH=$PATH:/usr/sbin:/sbin command -v $program >/dev/null || { echo "These tests need $program." >&2; exit 1; }
done

packages="@anthropic-ai/claude-code-$platform@2.1.358 @factory/cli-$platform@0.225.2
@openai/codex@0.177.3 @google/gemini-cli@0.72.0 @github/copilot@1.0.102
@earendil-works/pi-coding-agent@1.10.0 opencode-$platform@1.19.5 @opencode/cli-$platform@2.2.5"
if [ "$(cat .agents/installed 2>/dev/null)" != "$packages" ]; then
  rm -rf .agents
  # shellcheck disable=SC2086
  npm install --prefix .agents --ignore-scripts --no-audit --no-fund $packages
  echo "$packages" >.agents/installed
fi

# Pi needs a later Node than the product does.
if [ ! -x .agents/node22/bin/node ]; then
  conda=$(command -v micromamba || command -v conda) ||
    { echo "These tests need micromamba or conda, to fetch Node 22 for Pi from conda-forge." >&2; exit 1; }
  "$conda" create -y -q -p "$PWD/.agents/node22" --override-channels -c conda-forge nodejs=22.22.3
fi

[ $# -gt 0 ] || set -- --project agents
[ "$(id -u)" = 0 ] && namespace=--net || namespace="--map-root-user --net"
# shellcheck disable=SC2086
exec unshare $namespace env -i CI="${CI:-}" NO_COLOR=1 PATH="$PATH:/usr/sbin:/sbin" \
  ${REWIND_TEST_SOAK:+REWIND_TEST_SOAK=$REWIND_TEST_SOAK} REWIND_TEST_BIN="$PWD/.agents/node_modules/.bin" \
  REWIND_TEST_NODE22="$PWD/.agents/node22/bin/node" \
  REWIND_TEST_OPENCODE_1="$PWD/.agents/node_modules/opencode-$platform/bin/opencode" \
  REWIND_TEST_OPENCODE_2="$PWD/.agents/node_modules/@opencode/cli-$platform/bin/opencode" \
  REWIND_TEST_CLAUDE="$PWD/.agents/node_modules/@anthropic-ai/claude-code-$platform/claude" \
  REWIND_TEST_DROID="$PWD/.agents/node_modules/@factory/cli-$platform/bin/droid" \
  sh -c 'ip link set lo up && exec node node_modules/vitest/vitest.mjs run "$@"' sh "$@"
