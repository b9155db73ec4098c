# What the mod inside Claude Code starts: `mod.sh DATA_FOLDER NODE listen`, or with one of the mod's commands in the
# place of `listen`. src/adapters/agents/claude/switcher.ts describes the files.
home=$1 node=$2
shift 2
# These are meant for the agent's own Node.
unset NODE_OPTIONS NODE_EXTRA_CA_CERTS

if [ "$1" != listen ]; then
  [ -x "$node" ] || node=node
  XDG_DATA_HOME=${home%/*} exec "$node" "${0%/*}/../dist/cli.js" inside "$@"
fi

umask 077
mkdir -p "$home/mod" && cd "$home/mod" || exit
rm -f "$PPID".*
mkfifo "$PPID.bell" || exit
# Opened for writing too, it never ends. So an idle agent is not woken at all.
cat <>"$PPID.bell" &
reader=$!

# A killed agent leaves its files. Young ones stay, since a container may share the folder and not its processes.
find . -name '*.bell' -mtime +7 | while read -r bell; do
  pid=${bell#./}
  kill -0 "${pid%.bell}" 2>/dev/null || rm -f "${bell%.bell}".*
done

# Each line from the mod says how it stands. Its end of the pipe closes when the agent ends, however that comes.
while read -r line; do
  printf %s "$line" >"$PPID.new" && mv -f "$PPID.new" "$PPID.json"
done
kill "$reader"
rm -f "$PPID".*
