import fs from 'node:fs';
import { basename, join } from 'node:path';
import { hintOf, Refusal, toFailure } from './errors.ts';
import { makePrivateFolder } from './files.ts';
import { cacheFolder, type Host } from './host.ts';
import { childProcess } from './programs.ts';

/** Opens a file in the user's editor, and returns when they leave it. False if that failed, or they gave up. */
function openInEditor(host: Host, args: readonly string[]): boolean {
  const editor = host.env.VISUAL || host.env.EDITOR || 'vi';
  const options = { env: host.env, stdio: 'inherit' } as const;
  return childProcess().spawnSync('/bin/sh', ['-c', `${editor} "$@"`, editor, ...args], options).status === 0;
}

/** Most editors take `+12 FILE`. Those that do not take `FILE:12`. */
export function openAtLine(host: Host, file: string, line: number): boolean {
  const program = basename((host.env.VISUAL || host.env.EDITOR || '').trim().split(/\s/)[0] ?? '');
  if (/^(code|code-insiders|codium|cursor|windsurf)$/.test(program))
    return openInEditor(host, ['--goto', `${file}:${line}`]);
  return openInEditor(host, /^(subl|zed|hx|helix)$/.test(program) ? [`${file}:${line}`] : [`+${line}`, file]);
}

/** Has the user edit a text. If `read` refuses theirs, the file stays, so that their typing is not lost. */
export function editText<T>(host: Host, name: string, text: string, read: (edited: string) => T): T {
  makePrivateFolder(cacheFolder(host));
  const folder = fs.mkdtempSync(join(cacheFolder(host), 'edit-'));
  const file = join(folder, name);
  fs.writeFileSync(file, text);
  try {
    if (!openInEditor(host, [file]))
      throw new Refusal('program-failed', 'The editor failed, so nothing was done.', 'Check $EDITOR.');
    const result = read(new TextDecoder().decode(fs.readFileSync(file)));
    fs.rmSync(folder, { recursive: true });
    return result;
  } catch (error) {
    const { code, message } = toFailure(error);
    const hint = hintOf(error) ?? '';
    throw new Refusal(code, message, `${hint} Your text is in ${file}.`.trim());
  }
}

/** Shows text in the user's pager, and returns when they leave it. False if there is none to run. */
export function showInPager(host: Host, text: string, lessOptions: string): boolean {
  const env = { LESS: lessOptions, ...host.env };
  const { status } = childProcess().spawnSync('/bin/sh', ['-c', host.env.PAGER || 'less -R'], {
    env,
    input: text,
    stdio: ['pipe', 'inherit', 'inherit'],
  });
  return status !== 127;
}
