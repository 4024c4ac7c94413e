// Spark Operator's chart on a cluster, with two replicas of the stand-in for its webhook.
import { type Cluster, withCluster } from './cluster.ts';
import * as assert from 'uvu/assert';
import type { KubeObject } from '../support/objects.ts';
import { newAuthority, newLeaf } from '../support/openssl.ts';
import { upstreamObjects } from '../support/upstream.ts';
import type { Api } from './api.ts';

export const sparkNamespace = 'spark-operator';
export const sparkWebhook = 'spark-operator-webhook';
export const sparkHost = `${sparkWebhook}-svc.${sparkNamespace}.svc`;

export const sparkChart = (): KubeObject[] => upstreamObjects('spark-operator/rendered.yaml');

/** The chart was rendered without its CRDs. */
const applicationCrd = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'sparkapplications.sparkoperator.k8s.io', annotations: { 'api-approved.kubernetes.io': 'unapproved' } },
  spec: {
    group: 'sparkoperator.k8s.io',
    scope: 'Namespaced',
    names: { kind: 'SparkApplication', plural: 'sparkapplications' },
    versions: [{ name: 'v1beta2', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }],
  },
};

/** The four files that the webhook generates for itself. */
function selfMadeFiles(): Record<string, string> {
  const options = { groups: ['spark-operator'], days: 3650, keyForm: 'rsa-pkcs1' as const };
  const ca = newAuthority(sparkHost, options);
  const server = newLeaf(ca, sparkHost, { ...options, hosts: [sparkHost, 'localhost'] });
  return { 'ca-cert.pem': ca.cert, 'ca-key.pem': ca.key, 'server-cert.pem': server.cert, 'server-key.pem': server.key };
}

export interface Spark {
  cluster: Cluster;
  /** The webhook's ServiceAccount. */
  account: Api;
  /** Sends a SparkApplication through the hooks without storing it. Throws unless the stand-in was called. */
  admit(): Promise<void>;
  /** Pods that start from now on run a release that knows the flags of KEP-3165. */
  upgrade(): void;
}

/** Nothing of the chart is applied yet: pass it, rendered or not, to `cluster.sync`. */
export function withSpark<T>(body: (spark: Spark) => Promise<T>): Promise<T> {
  const env: Record<string, string> = { SPARK_GENERATES: JSON.stringify(selfMadeFiles()) };
  const standIns = { [sparkWebhook]: { source: new URL('stand-ins/spark.ts', import.meta.url), env } };
  const options = { namespace: sparkNamespace, only: [sparkWebhook], replicas: { [sparkWebhook]: 2 }, standIns };
  return withCluster(options, async (cluster) => {
    await cluster.store([applicationCrd]);
    const account = await cluster.serviceAccount(sparkWebhook);
    env.RIG_API = JSON.stringify(account.connection);
    const admit = async (): Promise<void> => {
      const application = { apiVersion: 'sparkoperator.k8s.io/v1beta2', kind: 'SparkApplication', metadata: { name: 'probe' } };
      const path = '/apis/sparkoperator.k8s.io/v1beta2/namespaces/default/sparkapplications?dryRun=All';
      const answer = await cluster.admin.send('POST', path, application);
      assert.is(answer.status, 201, answer.text);
      assert.match(String(answer.headers.warning), `admitted by ${sparkWebhook}`);
    };
    return body({ cluster, account, admit, upgrade: () => void (env.SPARK_RELEASE = 'proposed') });
  });
}
