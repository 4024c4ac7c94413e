// What runs in place of each container's image. Only addresses and timing are adjusted here, never a certificate flag.
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { V1Container } from '@kubernetes/client-node';
import { flagValue } from '../support/objects.ts';
import { tool } from '../support/tools.ts';
import { bundled } from './bundle.ts';
import { controlPort } from './stand-ins/kit.ts';

export interface StandIn {
  /** A TypeScript program; see stand-ins/kit.ts. */
  source: string | URL;
  env?: Record<string, string>;
}

export interface Program {
  /** Its files, by their names in the pod's /rig. */
  files: Record<string, string>;
  env?: Record<string, string>;
  /** Start order: a pod starts when all of lower rank are ready. */
  rank: number;
  command(args: string[], ip: string): string[];
  readyUrl(args: string[], ip: string): string;
}

function etcdArgs(args: string[], ip: string): string[] {
  const name = flagValue(args, 'name');
  const member = flagValue(args, 'initial-cluster')
    ?.split(',')
    .find((entry) => entry.startsWith(`${name}=`));
  return [
    ...args,
    ...(member ? [`--initial-advertise-peer-urls=${member.split('=')[1]}`] : []),
    `--listen-metrics-urls=http://${ip}:2381`,
    // A busy machine must not look like a lost leader.
    '--election-timeout=2500',
  ];
}

const real = (name: string, rank: number, args: Program['command'], readyUrl: Program['readyUrl']): Program => ({
  files: { [name]: tool(name), ...(name === 'etcd' && { etcdctl: tool('etcdctl') }) },
  rank,
  command: (given, ip) => [`/rig/${name}`, ...args(given, ip)],
  readyUrl,
});

const realPrograms: Record<string, () => Program> = {
  // etcd 3.4 has no /readyz.
  etcd: () => real('etcd', 0, etcdArgs, (_, ip) => `http://${ip}:2381/health`),
  'kube-apiserver': () =>
    real(
      'kube-apiserver',
      1,
      (args, ip) => [...args, `--advertise-address=${ip}`, '--endpoint-reconciler-type=none'],
      (args, ip) => `https://${ip}:${flagValue(args, 'secure-port') ?? 6443}/readyz`,
    ),
  // Without an election, a new one does not wait out the old one's lease.
  'kube-controller-manager': () =>
    real(
      'kube-controller-manager',
      2,
      (args) => [...args, '--leader-elect=false'],
      (_, ip) => `https://${ip}:10257/healthz`,
    ),
};

function standIn({ source, env }: StandIn, name: string): Program {
  return {
    files: { node: process.execPath, [`${name}.cjs`]: bundled(source instanceof URL ? fileURLToPath(source) : source) },
    env,
    rank: 2,
    command: (args) => ['/rig/node', `/rig/${name}.cjs`, ...args],
    readyUrl: (_, ip) => `http://${ip}:${controlPort}/ready`,
  };
}

/** A test's own stand-in is found by the container's name or by its program's. */
export function programFor(container: V1Container, standIns: Record<string, StandIn>): Program | undefined {
  const name = basename(container.command?.[0] ?? container.name);
  const own = standIns[container.name] ?? standIns[name];
  if (own) return standIn(own, name);
  if (name.startsWith('karmada-')) return standIn({ source: new URL('stand-ins/karmada.ts', import.meta.url) }, name);
  return realPrograms[name]?.();
}
