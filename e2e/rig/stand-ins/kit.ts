// The parts that stand-ins are made of. A stand-in runs inside its pod, with the container's arguments and environment.
import { readFileSync } from 'node:fs';
import http, { type IncomingMessage, type ServerResponse } from 'node:http';
import https from 'node:https';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import type { SecureContextOptions, TLSSocket } from 'node:tls';
import { flagValue } from '../../support/objects.ts';
import { type Answer, goTrust, isUnreachable } from '../http.ts';

/** Where a stand-in answers the rig. */
export const controlPort = 10999;

export const flag = (name: string): string | undefined => flagValue(process.argv, name);
export const read = (path: string): string => readFileSync(path, 'utf8');

export function flagFile(name: string): string {
  const path = flag(name);
  if (!path) throw new Error(`--${name} is not set`);
  return read(path);
}

/** `Rig.refusals` collects these lines. */
export const logRefusal = (reason: string): void => console.log(`refused: ${reason}`);

export class Unauthorized extends Error {}

/** Returns the JSON to answer with; undefined is a 404. */
export type Handler = (request: IncomingMessage, body: Answer['body']) => unknown;

async function answer(handler: Handler, request: IncomingMessage, response: ServerResponse): Promise<void> {
  // A kept connection would hide a certificate that its client no longer trusts.
  const reply = (status: number, body: unknown): unknown =>
    response.writeHead(status, { 'content-type': 'application/json', connection: 'close' }).end(JSON.stringify(body));
  try {
    const content = await text(request);
    const result = await handler(request, content && JSON.parse(content));
    reply(result === undefined ? 404 : 200, result ?? {});
  } catch (error) {
    if (error instanceof Unauthorized) logRefusal(error.message);
    reply(error instanceof Unauthorized ? 401 : 500, { message: String(error) });
  }
}

/**
 * Serves TLS on the pod's address. `material` is asked again for each connection: return a constant for a server that never
 * reloads. With a `ca`, clients are asked for a certificate, which `verifiedClient` judges.
 */
export async function serve(port: number, material: () => SecureContextOptions, handler: Handler): Promise<void> {
  const first = material();
  let loaded = JSON.stringify(first);
  const options = { ...goTrust, ...first, requestCert: 'ca' in first, rejectUnauthorized: false };
  const server = https.createServer(options, (request, response) => answer(handler, request, response));
  server.prependListener('connection', () => {
    try {
      const current = material();
      if (JSON.stringify(current) !== loaded) server.setSecureContext({ ...goTrust, ...current });
      loaded = JSON.stringify(current);
    } catch (error) {
      console.log(`keeping the last good certificate: ${error}`);
    }
  });
  server.on('tlsClientError', (error) => isUnreachable(error) || logRefusal(`a client ended the handshake: ${error.message}`));
  await once(server.listen(port, process.env.RIG_POD_IP), 'listening');
}

/** The common name of a client whose certificate the server's `ca` vouches for. */
export function verifiedClient(request: IncomingMessage): string {
  const socket = request.socket as TLSSocket;
  if (!socket.authorized) throw new Unauthorized(`client certificate: ${socket.authorizationError}`);
  return String(socket.getPeerCertificate().subject.CN);
}

/** Admits everything, with a warning that names this pod, and converts custom resources. */
export const webhook: Handler = (_, review) => {
  if (!review) return { ready: true };
  const { uid, objects, desiredAPIVersion } = review.request;
  const response = objects
    ? {
        uid,
        result: { status: 'Success' },
        convertedObjects: objects.map((it: object) => ({ ...it, apiVersion: desiredAPIVersion })),
      }
    : { uid, allowed: true, warnings: [`admitted by ${process.env.RIG_POD_NAME}`] };
  return { apiVersion: review.apiVersion, kind: review.kind, response };
};

/** Dials a peer, and returns who the peer takes this pod for, or anything else that shows it was let in. */
export type Link = () => Promise<string>;

export interface LinkResult {
  outcome: 'ok' | 'refused' | 'unreachable';
  detail: string;
}

export async function tryLink(name: string, link: Link): Promise<LinkResult> {
  try {
    return { outcome: 'ok', detail: await link() };
  } catch (error) {
    if (isUnreachable(error) || (error as Answer).status >= 500) return { outcome: 'unreachable', detail: String(error) };
    logRefusal(`${name}: ${error}`);
    return { outcome: 'refused', detail: String(error) };
  }
}

/** Call last: makes the pod ready, and lets `Rig.links` dial its peers. */
export function ready(links: () => Record<string, Link> = () => ({})): void {
  const control: Handler = async ({ url }) => {
    if (url === '/ready') return {};
    const results = Object.entries(links()).map(async ([name, link]) => [name, await tryLink(name, link)]);
    return Object.fromEntries(await Promise.all(results));
  };
  http.createServer((request, response) => answer(control, request, response)).listen(controlPort, process.env.RIG_POD_IP);
}
