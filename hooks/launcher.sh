# Handles one hook. Sourced by entry.sh, with $1 the agent's name, and $home, $node and $package set. When $2 is
# `notes`, descriptor 9 is the agent's standard output, and Node may write a reply to it.
#
# With a recorder for this folder, it hands the payload over and waits for the answer, without starting Node.
# src/operations/recorder/endpoint.ts describes the files. In every other case Node does the work.
#
# Only the plainest POSIX will do here: /bin/sh is bash 3.2 on macOS, and dash or BusyBox on Linux.

# These are meant for the agent's own Node. The first can break ours, and the second slows its start.
unset NODE_OPTIONS NODE_EXTRA_CA_CERTS
agent=$1 notes=$2 call= listening= answer=

# Called twice, in either order: when the payload has been copied, and when the answer's FIFO is open. Each call adds
# a `+` to the request and wakes the recorder, which takes the call once it has both.
half_ready() {
  printf + >&8
  echo "$$" >&3
}

# Descriptors 4 and 5 are the two ends of the FIFO for the answer.
await_answer() {
  listening=yes
  half_ready
  exec 6<&- 7>&- 8>&-
  # The recorder has the event now, so the trap must not pass it to Node too. In bash 3.2, even a `sleep` that is
  # killed before it has begun would run the trap.
  trap - EXIT
  # `read` has no time limit. But it ends when the last writer goes, and that is this `sleep`.
  LC_ALL=C sleep 1 >&4 3>&- 5<&- 9>&- &
  exec 3>&- 4>&-
  read -r answer <&5 && kill "$!"
}

# Descriptor 3 is the recorder's FIFO, 6 our input, and 7 and 8 the call's payload and request.
send_call() {
  call=$recorder/$$
  # Should the recorder's folder be wiped under the call, Node still has the payload.
  exec <"$call.payload"
  printf '%s\0' "$agent" "$PPID" "$PWD" "$package" "$pid" "$notes" \
    "$HOME" "$XDG_CONFIG_HOME" "$CHECKPOINT_TIER" "$TMUX" "$TMUX_PANE" "$STY" "$WINDOW" \
    "$CLAUDE_PROJECT_DIR" "$CLAUDE_PID" "$FACTORY_PROJECT_DIR" \
    "$CLAUDE_CONFIG_DIR" "$FACTORY_HOME_OVERRIDE" "$CODEX_HOME" "$GEMINI_CLI_HOME" "$COPILOT_HOME" \
    "$PI_CODING_AGENT_DIR" end >&8
  # Starting programs is most of what a hook costs. So they start side by side, and without loading a locale.
  # The agent waits for as long as its standard output is open, so those in the background close it.
  {
    LC_ALL=C head -c "$most" >&7
    half_ready
  } <&6 9>&- &
  LC_ALL=C mkfifo "$call.answer" && await_answer 4<>"$call.answer" 5<"$call.answer"
  [ "$listening" ] || half_ready
}

# Files are opened by redirecting a function. When a redirection fails on `exec`, that ends the shell. The usual cure is
# to put `command` in front, but then bash 3.2 spins for ever at its exit.
hand_over() {
  route=$home/routes${CLAUDE_PROJECT_DIR:-$PWD}
  recorder=$route/.moved$PWD/.recorder
  [ -h "$recorder" ] || recorder=$route/.recorder
  [ -r "$recorder/ready" ] && read -r pid most <"$recorder/ready" && kill -0 "$pid" || return
  [ -p "$recorder/calls" ] || return
  # Opened for both reading and writing, a FIFO never blocks. With -C, an earlier call's files are not taken for ours.
  set -C
  send_call 3<>"$recorder/calls" 6<&0 7>"$recorder/$$.payload" 8>"$recorder/$$.request"
}

leave_to_node() {
  [ -x "$node" ] || node=$(command -v node) || return
  exec "$node" "$package/dist/hook.js" "$agent" "$call" "$notes"
}

# Should the shell give up half way, Node still gets the event.
trap leave_to_node EXIT
hand_over
trap - EXIT
[ "$answer" = done ] && exit 0
leave_to_node
