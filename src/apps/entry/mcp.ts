import type { Host } from '../../base/host.ts';
import { serveMcp } from '../mcp/server.ts';

export const main = (host: Host): Promise<void> => serveMcp(host);
