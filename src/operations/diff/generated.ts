import { isLockfile } from './lockfiles.ts';

const GENERATED =
  /\.(min\.(js|css)|(js|css)\.map|pb\.go|g\.dart|generated\.\w+)$|_pb2(_grpc)?\.py$|(^|\/)(dist|__generated__)\//;

/** Whether a file's name says that a program wrote it, so that nobody wants to read its changes. */
export const isGenerated = (path: string): boolean => isLockfile(path) || GENERATED.test(path);

export const generatedLast = <File extends { readonly path: string }>(files: readonly File[]): File[] =>
  files.toSorted((a, b) => Number(isGenerated(a.path)) - Number(isGenerated(b.path)));

const BYPRODUCT =
  /\.(snap|snap\.new|ambr|golden|log|pyc|lcov|profraw|tsbuildinfo)$|\.(received|approved|verified)\.\w+$|(^|\/)(\.coverage|\.eslintcache|(coverage|junit|test-results?|lcov)[\w-]*\.(xml|out|json|info))$|(^|\/)([\w.-]*snapshots_*|cassettes|coverage|htmlcov|test-results|playwright-report|\.\w*cache|__pycache__)\//;

/** A folder of source may be called `snapshots` or `coverage` too. */
const SOURCE = /(^|\/)(snapshots|coverage)\/(.*\/)?[^/]*\.(tsx?|jsx|py|rs|go|java|kt|rb|swift|c|cpp|h|cs|php|vue)$/;

/** Whether it is a snapshot, or of the kind that tests and builds leave behind and nobody edits by hand. */
export const isByproduct = (path: string): boolean =>
  GENERATED.test(path) || (BYPRODUCT.test(path) && !SOURCE.test(path));
