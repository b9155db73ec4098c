// The installed hook line names a small script in our data folder, and that script finds Node and the package. So the
// line is the same for every version, Node and machine.

/** Under dash a missing script exits 2, which would block the agent's tool. So the line ends with `exit 0`. */
export function hookCommand(agent: string): string {
  return `/bin/sh "\${XDG_DATA_HOME:-$HOME/.local/share}/rewind-tui/hook.sh" ${agent} >/dev/null 2>&1; exit 0`;
}

export const isOurCommand = (command: unknown): boolean =>
  typeof command === 'string' && command.includes('/rewind-tui/hook.sh" ');
