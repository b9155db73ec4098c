# Handles one hook. Sourced by entry.sh, with $1 the agent's name, and $home, $node and $package set.
#
# With a recorder for this folder, it hands the payload over and waits for the answer, without starting Node.
# src/recorder/endpoint.ts describes the files. In every other case Node does the work.

# These are meant for the agent's own Node. The first can break ours, and the second slows its start.
unset NODE_OPTIONS NODE_EXTRA_CA_CERTS
call=

hand_over() {
  recorder=$home/routes${CLAUDE_PROJECT_DIR:-$PWD}/.recorder
  [ -r "$recorder/ready" ] && read -r pid most <"$recorder/ready" && kill -0 "$pid" || return
  [ -p "$recorder/calls" ] && mkfifo "$recorder/$$.answer" || return
  # Opened for both reading and writing, a FIFO never blocks.
  command exec 3<>"$recorder/calls" 4<>"$recorder/$$.answer" 5<"$recorder/$$.answer" 6<&0 || return
  call=$recorder/$$
  {
    head -c "$most" >"$call.payload"
    printf '%s\0' "$1" "$PPID" "$PWD" "$package" "$HOME" "$XDG_CONFIG_HOME" "$CHECKPOINT_TIER" "$TMUX" "$TMUX_PANE" \
      "$CLAUDE_PROJECT_DIR" "$CLAUDE_PID" "$FACTORY_PROJECT_DIR" "$STY" "$WINDOW" end >"$call.request"
    echo "$$" >&3
  } <&6 4>&- 5<&- &
  # `read` has no time limit. But it ends when the last writer goes, and that is this `sleep`.
  sleep 1 3>&- 5<&- 6<&- &
  exec 3>&- 4>&- 6<&-
  read -r answer <&5 && kill "$!"
  exec 5<&-
  [ "$answer" = done ]
}

hand_over "$1" && exit 0
[ -x "$node" ] || node=$(command -v node) || return
exec "$node" "$package/dist/hook.js" "$1" "$call"
