// Preloaded into a Node on Linux, this has the product take its macOS side, and takes away what a Mac does not have.
const fs = require('node:fs');

Object.defineProperty(process, 'platform', { value: 'darwin' });

const isInProc = (path) => String(path).startsWith('/proc/');
for (const name of ['readFileSync', 'readlinkSync', 'readdirSync', 'openSync', 'statSync', 'existsSync']) {
  const original = fs[name];
  fs[name] = (path, ...rest) => original(isInProc(path) ? `/no${path}` : path, ...rest);
}
