// Which commands are tests or builds, whether their exit status says how that went, and which only test, lint or read.

export interface Check {
  readonly kind: 'tests' | 'build';
  /** Something follows it whose status replaces its own, as in `npm test | tail`. */
  readonly isMasked: boolean;
}

/** What may stand before the program itself. */
const PREFIX =
  /^(\s|[({]|\w+=\S*|(time|env|nice|sudo|exec|xvfb-run|npx|bunx|timeout \S+|(uv|poetry|pdm|pipenv|hatch) run|--with \S+|(bundle|pnpm|npm|yarn) exec|docker[ -]compose (exec|run)( -\S+)* \S+|xargs|do|(ba|z)?sh(?= \S+\.sh)|\S*python[\d.]*( -\w)*? -m)\s|-\S+\s)+/;
const PACKAGE_SCRIPT =
  '(npm|pnpm|yarn|bun|deno)( +-\\S+| +--(filter|prefix|cwd|dir) \\S+| +-[wC] \\S+)*( +run| +task)?( +-\\S+)*';
const TOOLS =
  'cargo|go|dotnet|swift|mix|zig|bazel|stack|cabal|sbt|flutter|dart|rake|rails|composer|just|make|mvnw?|gradlew?|turbo|nx';

const startsWithOneOf = (...forms: string[]): RegExp => new RegExp(`^(\\S*/)?(${forms.join('|')})(?![\\w./-])`);

const TESTS = startsWithOneOf(
  `${PACKAGE_SCRIPT} +(t|test[\\w:-]*|e2e)`,
  `(${TOOLS})( +\\S+)*? +(test|tests|check|nextest|verify|spec)`,
  'pytest|py\\.test|unittest|tox|nox|jest|vitest|mocha|ava|tap|rspec|phpunit|pest|ctest|bats|playwright test|cypress run',
  'node( +-\\S+)* +--test',
  '(run[_-])?tests?\\.sh|(python[\\d.]* +)?manage\\.py +test|python[\\d.]* +(\\S*/)?test_\\w+\\.py',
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

const LINTS = startsWithOneOf(
  `${PACKAGE_SCRIPT} +(lint|check|typecheck|type-check|types|audit|outdated|ls|list|view|why)[\\w:-]*`,
  `(${TOOLS})( +\\S+)*? +(lint|clippy|vet|analyze|check|bench|typecheck)`,
  'eslint|oxlint|stylelint|biome +(lint|check|ci)|ruff +check|flake8|pylint|mypy|pyright|rubocop|golangci-lint|shellcheck',
  '(prettier|black|rustfmt|ruff +format|cargo +fmt) .*--check|(vue-)?tsc .*--noEmit',
);
const READS = startsWithOneOf(
  'cat|head|tail|less|ls|tree|find|fd|grep|egrep|rg|ag|sed|awk|cut|sort|uniq|tr|wc|nl|diff|cmp|jq|stat|file|du|df|tee',
  'cd|pwd|echo|printf|sleep|wait|true|false|test|\\[|which|type|date|ps|lsof|set|export|exit|done|for +\\w+ +in|nproc',
  '(source|\\.) +\\S*(activate|\\.env)|[\\w-]+ +--(version|help) *$|git +branch( +-[arv]+| +--show-current)* *$|curl(?!.* -(\\w*[oO]|-output|-remote))',
  'git( +-C +\\S+| +--no-pager)* +(status|diff|log|show|blame|grep|ls-files|rev-parse|shortlog|describe|fetch)',
  'gh +(pr|issue|run) +(view|list|checks|watch|diff)',
);
/** With one of these, a program that would only test, lint or read changes files. */
const REWRITES =
  /(\s--?|:)(fix|write|apply|autocorrect|update|bless|in-?place|delete|exec|output)|^(sed|awk|sort|fd|rubocop)\b.*\s-[a-zA-Z]*[ioxaA]\b|^sed\b.*\s-i/;
/** A runner of tasks may be given several, and a script's name may tell that it does more than check. */
const TASK_THAT_WRITES = new RegExp(
  `^(\\S*/)?(npm|pnpm|yarn|bun|deno|${TOOLS}) (?!.*(--|:)check)(.*[ :]|.*\\w-|.*--(?=accept))?(gen|generate|fmt|format|tidy|build|\\w+Apply|accept)( |$)`,
);

export const withoutHereDocuments = (line: string): string =>
  line.replace(/<<-?\s*(['"]?)(\w+)\1(.*)[\s\S]*?(\n\s*\2\b|$)/g, '$3');

/** Commands are at the even places, and what joins them at the odd ones. Quoted text is left out. */
function partsOf(line: string): string[] {
  return withoutHereDocuments(line)
    .replace(/'[^']*'|"(\\.|[^"\\])*"/g, 'quoted')
    .replace(/\\\n|\d*>&\d+|&>/g, ' ')
    .replace(/[;\s]+$/, '')
    .split(/(&&|\|\||[|;&\n])/);
}

/** The files that a line sends its output to, as they are written there. */
export function redirectsIn(line: string): string[] {
  const targets = line.matchAll(/(?:>|\btee(?: +-\S+)* ) *(?:'([^']*)'|"([^"]*)"|([^\s<>|;&()]+))/g);
  return Array.from(targets, ([, single, double, bare]) => single ?? double ?? bare ?? '');
}

type Checking = 'tests' | 'lints' | 'reads';

function checkingOf(part: string): Checking | undefined {
  const program = part.replace(PREFIX, '').trimEnd();
  const start = program.slice(0, 200);
  if (REWRITES.test(program) || TASK_THAT_WRITES.test(start)) return undefined;
  if (program === '' || READS.test(start)) return 'reads';
  if (LINTS.test(start)) return 'lints';
  // To most runners of tests, -u means "update the snapshots", which may be in the source.
  return TESTS.test(start) && !/\s-u\b/.test(program) ? 'tests' : undefined;
}

/** What each command of a line does, or undefined where it may write anything. */
export function checkingsIn(line: string): (Checking | undefined)[] {
  const inner = Array.from(line.matchAll(/\$\(([^()]*)\)/g), ([, command = '']) => command);
  const outer = line.replace(/\$\([^()]*\)/g, '$$value');
  // What these run or write cannot be told from the line.
  if (/\$\(|`/.test(outer) || redirectsIn(outer).some((target) => /[$*?]/.test(target))) return [undefined];
  return [outer, ...inner].flatMap((own) => partsOf(own).filter((_, index) => index % 2 === 0)).map(checkingOf);
}

/** Whether a line only tests, lints or reads. It may still write the files that `redirectsIn` gives. */
export const onlyChecks = (line: string): boolean => !checkingsIn(line).includes(undefined);

/** The last test or build in a line for the shell. */
export function checkIn(line: string): Check | undefined {
  const parts = partsOf(line);
  const at = parts.findLastIndex((part, index) => index % 2 === 0 && kindOf(part) !== undefined);
  const kind = kindOf(parts[at] ?? '');
  const keepsStatus = (joint: string) =>
    joint === '&&' || (joint === '|' && parts.some((part) => /\bpipefail\b/.test(part)));
  return kind && { kind, isMasked: !parts.slice(at).every((part, index) => index % 2 === 0 || keepsStatus(part)) };
}

/** The commands of a line that may write, each from its program on. */
export function writingCommandsIn(line: string): string[] {
  const commands = partsOf(line).filter((part, index) => index % 2 === 0 && checkingOf(part) === undefined);
  return commands.map((part) => part.replace(PREFIX, ''));
}
