import fs from 'node:fs';
import { join } from 'node:path';
import type * as z from 'zod/mini';
import aggressive from '../../../hooks/tiers/aggressive.json';
import balanced from '../../../hooks/tiers/balanced.json';
import minimal from '../../../hooks/tiers/minimal.json';
import { Refusal } from '../errors.ts';
import { listFolder } from '../files.ts';
import { configFolder, type Host } from '../host.ts';
import { isJsonObject, JsonDocument } from '../json-document.ts';
import { checked, TIER_SCHEMA } from './schemas.ts';

export type Tier = z.infer<typeof TIER_SCHEMA>;

/** A test checks these against `TIER_SCHEMA`, which spares every hook the time to do so. */
export const BUILT_IN_TIERS = new Map(Object.entries({ minimal, balanced, aggressive }) as [string, Tier][]);

export const DEFAULT_TIER = balanced as Tier;

const tierFolder = (host: Host): string => join(configFolder(host), 'tiers');

function tierNames(host: Host): string[] {
  const own = listFolder(tierFolder(host)).filter((name) => name.endsWith('.json'));
  return [...new Set([...BUILT_IN_TIERS.keys(), ...own.map((name) => name.slice(0, -'.json'.length))])];
}

/** A user's tier file holds only what differs: from the built-in tier of its name, or else from `balanced`. */
export function loadTier(host: Host, name: string): Tier {
  const builtIn = BUILT_IN_TIERS.get(name);
  const file = join(tierFolder(host), `${name}.json`);
  if (!/^[\w-]+$/.test(name) || !fs.existsSync(file)) {
    if (builtIn) return builtIn;
    throw new Refusal('not-found', `There is no tier "${name}".`, `Choose one of: ${tierNames(host).join(', ')}.`);
  }
  const document = JsonDocument.read(file);
  const { $schema: _, ...own } = document.value;
  const base = builtIn ?? balanced;
  const edits = isJsonObject(own.edits) ? { edits: { ...(base.edits ?? balanced.edits), ...own.edits } } : {};
  return checked(TIER_SCHEMA, { ...base, ...own, ...edits }, document);
}
