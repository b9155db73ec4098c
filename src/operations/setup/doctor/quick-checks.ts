// The checks that `status` shares with `doctor`. They run no hook and write nothing, and they list only what is wrong.

import { ADAPTERS } from '../../../adapters/agents/registry.ts';
import { loadConfig } from '../../../base/config/load.ts';
import { describeError } from '../../../base/errors.ts';
import type { Host } from '../../../base/host.ts';
import { openStore } from '../../../store/open-store.ts';
import { agentsWithHooks } from '../install.ts';
import { checkArrivals, checkDeaths, checkWritable } from './check-recording.ts';
import { checkSettings, hooksCheck } from './check-settings.ts';
import type { Finding } from './finding.ts';

function attempt(check: string, look: () => Finding[]): Finding[] {
  try {
    return look();
  } catch (error) {
    return [{ check, level: 'warning', message: `This could not be checked: ${describeError(error)}` }];
  }
}

export function quickChecks(host: Host, root: string | null): Finding[] {
  const settings = ADAPTERS.flatMap((adapter) =>
    attempt(hooksCheck(adapter), () => checkSettings(host, adapter, root)),
  );
  if (!root || !loadConfig(host, root, () => {}).config.enabled) return settings;
  const causes = [...settings, ...attempt('Store', () => checkWritable(host, root))];
  const isExplained = (check: string) =>
    causes.some((cause) => cause.level === 'problem' && [check, 'Store'].includes(cause.check));
  const installed = agentsWithHooks(host, root, () => {});
  const silences = ADAPTERS.filter(
    (adapter) => installed.includes(adapter.name) && !isExplained(hooksCheck(adapter)),
  ).flatMap((adapter) => attempt(hooksCheck(adapter), () => checkArrivals(host, adapter, root, openStore(host, root))));
  return [...causes, ...silences, ...attempt('Recorder', () => checkDeaths(host, root))];
}
