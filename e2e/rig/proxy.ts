// kube-proxy's part: plain TCP from a Service's address to its ready pods in turn.
// It is a process of its own so that a test can run kubectl or certplan synchronously.
import { once } from 'node:events';
import { connect, createServer, type Server } from 'node:net';

export interface Address {
  host: string;
  port: number;
}

export interface Route {
  listen: Address;
  targets: Address[];
}

const open = new Map<string, { server: Server; targets: Address[] }>();
const keyOf = ({ listen }: Route): string => `${listen.host}:${listen.port}`;

async function listen(route: Route): Promise<void> {
  let turn = 0;
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    const { targets } = entry;
    if (targets.length === 0) return client.destroy();
    const backend = connect({ ...targets[turn++ % targets.length]!, allowHalfOpen: true, noDelay: true });
    client.on('error', () => backend.destroy()).pipe(backend);
    backend.on('error', () => client.destroy()).pipe(client);
  });
  const entry = { server, targets: route.targets };
  open.set(keyOf(route), entry);
  await once(server.listen(route.listen), 'listening');
}

process.on('message', async (routes: Route[]) => {
  for (const [key, { server }] of open) {
    if (routes.some((route) => keyOf(route) === key)) continue;
    server.close();
    open.delete(key);
  }
  for (const route of routes) {
    const entry = open.get(keyOf(route));
    if (entry) entry.targets = route.targets;
    else await listen(route);
  }
  process.send!('routed');
});
process.on('disconnect', () => process.exit());
