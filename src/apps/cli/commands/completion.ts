// Each script only asks this program, so it stays right across upgrades.

import { UsageError } from '../../../base/errors.ts';
import { printable } from '../../../base/text.ts';
import type { CommandSpec } from '../command.ts';
import { completions } from '../completions.ts';

const SCRIPTS: Readonly<Record<string, string>> = {
  bash: `_rewind_tui() {
  local IFS=$'\\n'
  COMPREPLY=($(rewind-tui completion words -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null | cut -f1))
}
complete -o default -F _rewind_tui rewind-tui`,
  zsh: `#compdef rewind-tui
_rewind_tui() {
  local -a found=(\${(f)"$(rewind-tui completion words -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  found=("\${(@)found//:/\\\\:}")
  found=("\${(@)found//$'\\t'/:}")
  _describe -V rewind-tui found || _files
}
if [[ $funcstack[1] == _rewind-tui ]]; then _rewind_tui; else compdef _rewind_tui rewind-tui; fi`,
  fish: `function __rewind_tui
  set -l current (commandline -ct)
  rewind-tui completion words -- (commandline -opc)[2..] "$current" 2>/dev/null; or __fish_complete_path "$current"
end
complete -c rewind-tui -f -k -a '(__rewind_tui)'`,
};

export const completion: CommandSpec = {
  usage: 'completion <shell>',
  summary: 'Print the completion script for bash, zsh or fish',
  details: 'It completes commands, options and references.',
  examples: [
    'completion bash >> ~/.bashrc',
    'completion zsh >> ~/.zshrc',
    'completion fish > ~/.config/fish/completions/rewind-tui.fish',
  ],
  silent: true,
  takesPaths: true,
  actions: Object.keys(SCRIPTS),
  run({ host, out, args: [shell = ''], paths, program }) {
    if (shell === 'words') {
      const found = completions(host, program, paths);
      process.exitCode = found.length > 0 ? 0 : 1;
      return out.print(found.map(([word, about]) => `${word}\t${printable(about)}`));
    }
    if (!Object.hasOwn(SCRIPTS, shell))
      throw new UsageError(`There is no completion for "${shell}".`, 'Choose bash, zsh or fish.');
    out.print([SCRIPTS[shell] ?? '']);
  },
};
