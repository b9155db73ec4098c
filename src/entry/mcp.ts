import { serveMcp } from '../mcp/server.ts';
import type { Host } from '../system/host.ts';

export const main = (host: Host): Promise<void> => serveMcp(host);
