// Addresses, DNS and Services, all on the private loopback.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { fileURLToPath } from 'node:url';
import type { KubeObject } from '../support/objects.ts';
import { run } from '../support/tools.ts';
import { bundled } from './bundle.ts';
import { baseHosts } from './isolate.ts';
import type { Pod } from './pod.ts';
import type { Route } from './proxy.ts';

const addresses = new Map<string, string>();

/** The same owner always gets the same address, so a hosts file that a process has cached stays right. */
export function addressOf(owner: string): string {
  if (!addresses.has(owner)) addresses.set(owner, `127.1.${Math.floor(addresses.size / 250)}.${(addresses.size % 250) + 1}`);
  return addresses.get(owner)!;
}

// Long enough for any test. The file is rewritten in place at this size, so that no reader finds it empty.
const hostsFileSize = 16_384;

export class Network {
  private readonly proxy = fork(bundled(fileURLToPath(new URL('proxy.ts', import.meta.url))), { execArgv: [] });
  private readonly exposed = new Map<string, string>();
  private readonly closed = once(this.proxy, 'exit');
  private lastUpdate: Promise<unknown> = Promise.resolve();

  constructor(private readonly clusterDomain: string) {}

  expose(host: string, service: string): void {
    if (isIP(host)) run('ip', ['address', 'replace', host, 'dev', 'lo']);
    this.exposed.set(host, service);
  }

  async update(services: KubeObject[], pods: Pod[], extra: Route[] = []): Promise<void> {
    const hosts: string[] = [];
    const routes = [...extra];
    for (const { metadata, spec } of services) {
      const selected = pods.filter((pod) => pod.matches(metadata.namespace!, spec.selector));
      if (selected.length === 0) continue;
      const ready = selected.filter((pod) => pod.ready);
      const outside = [...this.exposed].flatMap(([host, service]) => (service === metadata.name ? [host] : []));
      const names = [...this.namesOf(metadata.name, metadata.namespace!), ...outside.filter((host) => !isIP(host))].join(' ');
      if (spec.clusterIP === 'None') {
        hosts.push(...ready.map((pod) => `${pod.ip} ${names}`));
        for (const pod of selected)
          hosts.push(`${pod.ip} ${this.namesOf(`${pod.name}.${metadata.name}`, pod.namespace).join(' ')}`);
        continue;
      }
      const clusterIP = addressOf(`service/${metadata.namespace}/${metadata.name}`);
      hosts.push(`${clusterIP} ${names}`);
      for (const { port, targetPort = port } of spec.ports) {
        const targets = ready.map((pod) => ({ host: pod.ip, port: pod.port(targetPort) }));
        routes.push(...[clusterIP, ...outside.filter(isIP)].map((host) => ({ listen: { host, port }, targets })));
      }
    }
    writeFileSync('/etc/hosts', `${baseHosts}${hosts.join('\n')}`.padEnd(hostsFileSize, '\n'), { flag: 'r+' });
    await (this.lastUpdate = this.lastUpdate.then(() => {
      this.proxy.send(routes);
      return Promise.race([once(this.proxy, 'message'), this.closed.then(() => Promise.reject(new Error('The proxy exited')))]);
    }));
  }

  async close(): Promise<void> {
    this.proxy.kill('SIGKILL');
    await this.closed;
  }

  private namesOf(name: string, namespace: string): string[] {
    return [`${name}.${namespace}.svc.${this.clusterDomain}`, `${name}.${namespace}.svc`, `${name}.${namespace}`, name];
  }
}
