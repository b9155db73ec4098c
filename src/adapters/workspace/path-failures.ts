import { errorCode } from '../../base/errors.ts';

const PATH_FAILURES: Readonly<Record<string, string>> = {
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  EBUSY: 'in use',
  ENOTEMPTY: 'not empty',
  EEXIST: 'something is in its place',
  ENAMETOOLONG: 'the name is too long',
  EILSEQ: 'this file system does not take the name',
};

/** A failure that concerns one path is reported for that path. Any other, such as a full disk, ends the restore. */
export function whyItFailed<T>(action: () => T): T | string {
  try {
    return action();
  } catch (error) {
    const reason = PATH_FAILURES[errorCode(error) ?? ''];
    if (!reason) throw error;
    return reason;
  }
}
