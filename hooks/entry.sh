# The agents' hook lines run this file. `rewind-tui init` keeps it at a path that never changes, beside `installed`,
# which says where Node and the package are. With the package gone, it does nothing.
home=${0%/*}
[ -r "$home/installed" ] || exit 0
# However the hook line found this folder, the program is to use the same one.
XDG_DATA_HOME=${home%/*}
export XDG_DATA_HOME
{ IFS= read -r node; IFS= read -r package; } <"$home/installed"

[ -r "$package/hooks/launcher.sh" ] && . "$package/hooks/launcher.sh"

# The package has moved, or that Node has gone. Whichever copy is on the PATH takes over, and mends `installed`.
command -v rewind-tui && exec rewind-tui hook --agent "$1"
exit 0
