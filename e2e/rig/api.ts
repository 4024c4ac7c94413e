// A small client for a real API server. It sends objects exactly as they were rendered.
import type { KubeObject } from '../support/objects.ts';
import { type Answer, type Connection, connectionOf, send } from './http.ts';
import { eventually } from './wait.ts';

interface Resource {
  name: string;
  kind: string;
  namespaced: boolean;
}

export class Api {
  private readonly resources = new Map<string, Resource>();

  constructor(readonly connection: Connection) {}

  static from(kubeconfig: string): Api {
    return new Api(connectionOf(kubeconfig));
  }

  /** The same server and trust, with a token in place of the certificate. */
  withToken(token: string): Api {
    return new Api({ server: this.connection.server, ca: this.connection.ca, token });
  }

  /** Any status is an answer; a failed handshake throws. */
  send(method: string, path: string, body?: unknown, patchType = 'apply-patch+yaml'): Promise<Answer> {
    const { server, token, ...tls } = this.connection;
    const headers = {
      ...(token && { authorization: `Bearer ${token}` }),
      ...(method === 'PATCH' && { 'content-type': `application/${patchType}` }),
    };
    return send(server + path, { method, headers, ...tls }, body);
  }

  /** The body of a request that must succeed. */
  async call(method: string, path: string, body?: unknown, patchType?: string): Promise<Answer['body']> {
    const answer = await this.send(method, path, body, patchType);
    if (answer.status < 300) return answer.body;
    const reason = answer.body?.message ?? answer.text;
    throw Object.assign(new Error(`${method} ${path}: ${answer.status} ${reason}`), { status: answer.status });
  }

  get(path: string): Promise<Answer['body']> {
    return this.call('GET', path);
  }

  async whoAmI(): Promise<{ username: string; groups: string[] }> {
    const review = { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' };
    return (await this.call('POST', '/apis/authentication.k8s.io/v1/selfsubjectreviews', review)).status.userInfo;
  }

  /** Server-side apply with strict validation, Namespaces and CRDs first. */
  async apply(objects: KubeObject[], { dryRun = false } = {}): Promise<void> {
    const rank = ({ kind }: KubeObject): number => (kind === 'Namespace' || kind === 'CustomResourceDefinition' ? 0 : 1);
    const query = `?fieldManager=rig&force=true&fieldValidation=Strict${dryRun ? '&dryRun=All' : ''}`;
    for (const object of objects.toSorted((a, b) => rank(a) - rank(b))) {
      await this.call('PATCH', (await this.pathOf(object)) + query, object);
    }
  }

  async pathOf({ apiVersion, kind, metadata }: KubeObject): Promise<string> {
    const group = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
    // A new CRD takes a moment to be served.
    const discover = async (): Promise<Resource> => {
      const found = (await this.get(group)).resources.find((it: Resource) => it.kind === kind && !it.name.includes('/'));
      if (!found) throw new Error(`${apiVersion} has no kind ${kind}`);
      return found;
    };
    const resource = this.resources.get(group + kind) ?? (await eventually(discover, 20));
    this.resources.set(group + kind, resource);
    const scope = resource.namespaced ? `/namespaces/${metadata.namespace ?? 'default'}` : '';
    return `${group}${scope}/${resource.name}/${encodeURIComponent(metadata.name)}`;
  }
}

/** An API server dials a webhook's Service at its cluster IP, which is not on the rig. Apply this in that Service's place. */
export function asExternalName({ metadata: { name, namespace } }: KubeObject): KubeObject {
  const spec = { type: 'ExternalName', externalName: `${name}.${namespace}.svc` };
  return { apiVersion: 'v1', kind: 'Service', metadata: { name, namespace }, spec };
}
