# Handles one hook. Sourced by entry.sh, with $1 the agent's name, and $home, $node and $package set.

# These are meant for the agent's own Node. The first can break ours, and the second slows its start.
unset NODE_OPTIONS NODE_EXTRA_CA_CERTS
[ -x "$node" ] || node=$(command -v node) || return
exec "$node" "$package/dist/hook.cjs" "$1"
