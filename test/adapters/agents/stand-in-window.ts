// Listens on the real channel as an opencode window would, and answers each order for a fork with a new id.

import type { Order } from '../../../src/adapters/agents/plugins/channel.ts';
import { listenForOrders } from '../../../src/adapters/agents/plugins/inside/orders.ts';
import { dataFolder } from '../../../src/base/host.ts';
import type { Sandbox } from '../../support/sandbox.ts';

/** Returns the list that the orders are added to. */
export function standInForWindow(sandbox: Sandbox): Order[] {
  const orders: Order[] = [];
  const listener = { agent: 'opencode', folder: sandbox.project };
  sandbox.onDispose(listenForOrders(dataFolder(sandbox.host), listener, async (order) => `ses_${orders.push(order)}`));
  return orders;
}
