import { isLockfile } from '../rewind/files/lockfiles.ts';

const GENERATED =
  /\.(min\.(js|css)|(js|css)\.map|pb\.go|g\.dart|generated\.\w+)$|_pb2(_grpc)?\.py$|(^|\/)(dist|__generated__)\//;

/** Whether a file's name says that a program wrote it, so that nobody wants to read its changes. */
export const isGenerated = (path: string): boolean => isLockfile(path) || GENERATED.test(path);

export const generatedLast = <File extends { readonly path: string }>(files: readonly File[]): File[] =>
  files.toSorted((a, b) => Number(isGenerated(a.path)) - Number(isGenerated(b.path)));
