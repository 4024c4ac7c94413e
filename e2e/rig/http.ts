// An HTTP client that judges certificates as Go does, with a new handshake for every request.
import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import http, { type IncomingHttpHeaders } from 'node:http';
import https, { type RequestOptions } from 'node:https';
import { isIP } from 'node:net';
import { resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import type { PeerCertificate } from 'node:tls';
import { parse } from 'yaml';

export interface Answer {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- any API's JSON
  body: any;
}

/** Go takes any certificate of a trust bundle as an anchor, self-signed or not. */
export const goTrust = { allowPartialTrustChain: true };

/** Go looks at SANs only, never at the common name. */
function checkServerIdentity(host: string, { raw }: PeerCertificate): Error | undefined {
  const cert = new X509Certificate(raw);
  if (isIP(host) ? cert.checkIP(host) : cert.checkHost(host, { subject: 'never', partialWildcards: false })) return undefined;
  return Object.assign(new Error(`certificate is valid for ${cert.subjectAltName}, not ${host}`), {
    code: 'ERR_TLS_CERT_ALTNAME_INVALID',
  });
}

export async function send(url: string, options: RequestOptions = {}, body?: unknown): Promise<Answer> {
  const headers = { 'content-type': 'application/json', ...options.headers };
  const settings = { agent: false, signal: AbortSignal.timeout(60_000), checkServerIdentity, ...goTrust, ...options, headers };
  const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
    const request = (url.startsWith('https:') ? https : http).request(url, settings, resolve);
    request.on('error', reject).end(body === undefined ? undefined : JSON.stringify(body));
  });
  const content = await text(response);
  const isJson = response.headers['content-type']?.includes('json');
  return {
    status: response.statusCode!,
    headers: response.headers,
    text: content,
    body: isJson ? JSON.parse(content) : undefined,
  };
}

/** Whether an error means that nobody answered, as opposed to a peer that said no. */
export function isUnreachable(error: unknown): boolean {
  return /^(ECONNREFUSED|ECONNRESET|EPIPE|ENOTFOUND|EAI_AGAIN|ABORT_ERR)$/.test((error as { code?: string }).code ?? '');
}

export interface Connection {
  server: string;
  ca?: string;
  cert?: string;
  key?: string;
  token?: string;
}

/** A context of a kubeconfig. Files that it names are read now, relative to `folder`. */
export function connectionOf(kubeconfig: string, contextName?: string, folder = '.'): Connection {
  const config = parse(kubeconfig);
  const entry = (kind: string, name: string): Record<string, string> => {
    const found = config[`${kind}s`]?.find((it: { name: string }) => it.name === name);
    if (!found) throw new Error(`The kubeconfig has no ${kind} ${name}`);
    return found[kind];
  };
  const context = entry('context', contextName ?? config['current-context']);
  const fields = { ...entry('cluster', context.cluster!), ...entry('user', context.user!) };
  const pem = (name: string): string | undefined => {
    const [data, file] = [fields[`${name}-data`], fields[name]];
    return data ? Buffer.from(data, 'base64').toString() : file && readFileSync(resolve(folder, file), 'utf8');
  };
  return {
    server: fields.server!,
    ca: pem('certificate-authority'),
    cert: pem('client-certificate'),
    key: pem('client-key'),
    token: fields.token,
  };
}
