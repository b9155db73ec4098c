// How a run of tests or a build went, by what it printed. That is all there is to go by after `npm test | tail`.

export interface PrintedResult {
  readonly result: 'passed' | 'failed';
  /** How many tests failed, where the runner says. */
  readonly failures?: number;
}

/** A group that matches is the number of failures. */
const FAILED = [
  // Jest, Vitest, pytest, Playwright, PHPUnit
  /^\s*Tests:? +(?:.*[ ,|])?([1-9]\d*) failed/m,
  /^[= ]*(?:\d+ \w+, )*([1-9]\d*) (?:failed|errors?)\b.* in [\d.]+ ?s/m,
  /^\s*(?:Test Files|Test Suites:) +[1-9]\d* failed/m,
  /^\s*([1-9]\d*) (?:failing|failed|fail|tests? failed)$/m,
  /^(?:FAILURES|ERRORS)!$/m,
  // node --test and other TAP, unittest
  /^[#ℹ] fail +([1-9]\d*)/m,
  /^FAILED \((?:failures|errors)=(\d+)/m,
  // Go, Cargo
  /^(?:FAIL(?:\t|$)|--- FAIL: )/m,
  /^test result: FAILED\..* (\d+) failed/m,
  /^\s*Summary \[.*\].* ([1-9]\d*) failed/m,
  /^error: (?:test failed|could not compile)/m,
  // Maven, Gradle
  /Tests run: \d+, Failures: (?:([1-9]\d*)|0, Errors: ([1-9]\d*))/,
  /\bBUILD FAIL(?:URE|ED)\b/,
  // RSpec, Minitest
  /^\d+ (?:examples?|runs?|tests?), (?:\d+ assertions?, )?(?:([1-9]\d*) failures?|0 failures?, .*?([1-9]\d*) errors?)/m,
  // tsc, and what runs the others
  /^Found [1-9]\d* errors?\b|\berror TS\d+:/m,
  /^\s*(?:npm (?:error|ERR!) (?:Lifecycle|Test failed)|ELIFECYCLE|error Command failed|make(?:\[\d+\])?: \*\*\*)/m,
];

const PASSED = [
  /^\s*Tests:? +(?:\d+ \w+[,| ]+)*\d+ passed/m,
  /^[= ]*\d+ passed\b.* in [\d.]+ ?s/m,
  /^\s*\d+ (?:passing|passed)(?: \(.*\))?$|^\s*\d+ tests? passed$/m,
  /^[#ℹ] fail +0$|^\s*0 fail$/m,
  /^Ran \d+ tests? in .*\s+OK\b|^OK \(\d+ tests?/m,
  /^ok +\t?\S+\s+(?:[\d.]+s|\(cached\))/m,
  /^test result: ok\.|^\s*Summary \[.*\].* passed/m,
  /\bBUILD SUCCESS(?:FUL)?\b/,
  /^\d+ (?:examples?|runs?|tests?), (?:\d+ assertions?, )?0 failures/m,
];

const END_READ = 8000;

/** Undefined if the output has no summary that is known. */
export function resultPrintedIn(output: string): PrintedResult | undefined {
  const end = process
    .getBuiltinModule('node:util')
    .stripVTControlCharacters(output.slice(-END_READ))
    .replaceAll('\r', '');
  for (const summary of FAILED) {
    const found = summary.exec(end);
    if (found) return { result: 'failed', failures: Number(found.slice(1).find(Boolean)) || undefined };
  }
  return PASSED.some((summary) => summary.test(end)) ? { result: 'passed' } : undefined;
}
