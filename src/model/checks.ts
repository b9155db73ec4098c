// Which commands are tests or builds, and whether their exit status says how that went.

export interface Check {
  readonly kind: 'tests' | 'build';
  /** Something follows it whose status replaces its own, as in `npm test | tail`. */
  readonly isMasked: boolean;
}

/** What may stand before the program itself. */
const PREFIX =
  /^(\s|[({]|\w+=\S*|(time|env|nice|sudo|exec|xvfb-run|npx|bunx|timeout \S+|(uv|poetry|pdm|pipenv|hatch) run|(bundle|pnpm|npm|yarn) exec|python[\d.]* -m)\s|-\S+\s)+/;
const PACKAGE_SCRIPT = '(npm|pnpm|yarn|bun|deno)( +-\\S+| +--filter \\S+| +-w \\S+)*( +run| +task)?( +-\\S+)*';
const TOOLS =
  'cargo|go|dotnet|swift|mix|zig|bazel|stack|cabal|sbt|flutter|dart|rake|rails|composer|just|make|mvnw?|gradlew?|turbo|nx';

const startsWithOneOf = (...forms: string[]): RegExp => new RegExp(`^(\\S*/)?(${forms.join('|')})(?![\\w./-])`);

const TESTS = startsWithOneOf(
  `${PACKAGE_SCRIPT} +(t|test[\\w:-]*|e2e)`,
  `(${TOOLS})( +\\S+)*? +(test|tests|check|nextest|verify|spec)`,
  'pytest|py\\.test|unittest|tox|nox|jest|vitest|mocha|ava|tap|rspec|phpunit|pest|ctest|bats|playwright test|cypress run',
  'node( +-\\S+)* +--test',
  '(run[_-])?tests?\\.sh',
);
const BUILD = startsWithOneOf(
  `${PACKAGE_SCRIPT} +(build|compile|typecheck|type-check)[\\w:-]*`,
  `(${TOOLS}|vite|next|docker)( +\\S+)*? +(build|compile|package|assemble)`,
  'cargo +check|tsc|ninja|xcodebuild|cmake +--build|make( +-\\S+| +all)* *$',
);

function kindOf(command: string): Check['kind'] | undefined {
  const program = command.replace(PREFIX, '').trimEnd().slice(0, 200);
  if (TESTS.test(program) && !/^cargo +check/.test(program)) return 'tests';
  return BUILD.test(program) ? 'build' : undefined;
}

/** The last test or build in a line for the shell. */
export function checkIn(line: string): Check | undefined {
  const bare = line
    .replace(/<<-?\s*(['"]?)(\w+)\1[\s\S]*?(\n\s*\2\b|$)/g, '')
    .replace(/'[^']*'|"(\\.|[^"\\])*"/g, 'quoted')
    .replace(/\\\n|\d*>&\d+|&>/g, ' ')
    .replace(/[;\s]+$/, '');
  // Commands are at the even places, and what joins them at the odd ones.
  const parts = bare.split(/(&&|\|\||[|;&\n])/);
  const at = parts.findLastIndex((part, index) => index % 2 === 0 && kindOf(part) !== undefined);
  const kind = kindOf(parts[at] ?? '');
  const keepsStatus = (joint: string) => joint === '&&' || (joint === '|' && /\bpipefail\b/.test(bare));
  return kind && { kind, isMasked: !parts.slice(at).every((part, index) => index % 2 === 0 || keepsStatus(part)) };
}
