// Compiling the program is half of what a short command costs, so all the sandboxes of a run share one throwaway cache.
import fs from 'node:fs';

export default function setup(): () => void {
  const folder = fs.mkdtempSync('/tmp/rewind-cache-');
  process.env.REWIND_TEST_CACHE = folder;
  return () => fs.rmSync(folder, { recursive: true, force: true });
}
