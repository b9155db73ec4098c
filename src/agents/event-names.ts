export function describeSessionStart(source: unknown): string {
  if (source === 'resume') return 'Session resumed';
  if (source === 'clear') return 'Session started by /clear';
  return source === 'fork' ? 'Session forked' : 'Session started';
}
