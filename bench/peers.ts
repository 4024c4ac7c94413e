// The programs that people use for the same jobs.
import { rmSync } from 'node:fs';
import { toYaml } from '../e2e/support/objects.ts';
import { type Algorithm, expectCertificates, expectObjects, proven, textIn } from './evidence.ts';
import { KARMADA_CERTIFICATES, type Repository } from './inputs.ts';
import { Bench, type Work } from './measure.ts';

const AUTHORITIES = 3;

/** A chart that makes as many certificates as Karmada has, and patches nothing. Helm's own default is RSA-2048. */
export function helmCertificates(algorithm: 'RSA-2048' | 'ECDSA-P256'): Work {
  const [suffix, key] = algorithm === 'RSA-2048' ? ['', ''] : ['WithKey', '(genPrivateKey "ecdsa")'];
  const user = new Bench();
  user.write('chart/Chart.yaml', 'apiVersion: v2\nname: certificates\nversion: 1.0.0\n');
  user.write(
    'chart/templates/secrets.yaml',
    `{{- $authorities := list }}
{{- range until ${AUTHORITIES} }}{{ $authorities = append $authorities (genCA${suffix} (print "ca" .) 3650 ${key}) }}{{ end }}
{{- range until ${KARMADA_CERTIFICATES - AUTHORITIES} }}
{{- $ca := index $authorities (mod . ${AUTHORITIES}) }}
{{- $leaf := genSignedCert${suffix} (print "app" .) nil (list (print "app" . ".example")) 365 $ca ${key} }}
---
apiVersion: v1
kind: Secret
metadata:
  name: app{{ . }}
data:
  ca.crt: {{ b64enc $ca.Cert }}
  tls.crt: {{ b64enc $leaf.Cert }}
  tls.key: {{ b64enc $leaf.Key }}
{{- end }}
`,
  );
  return () => proven(user.time('helm template chart'), (output) => expectCertificates(output, KARMADA_CERTIFICATES, algorithm));
}

/** Ten certificates and the token key. The version, address and socket are given so that kubeadm looks none of them up. */
export function kubeadmCertificates(algorithm: Algorithm): Work {
  const user = new Bench();
  const apiVersion = 'kubeadm.k8s.io/v1beta4';
  const certificatesDir = user.path('pki');
  const nodeRegistration = { name: 'node', criSocket: `unix://${user.path('unused.sock')}` };
  user.write(
    'kubeadm.yaml',
    toYaml([
      { apiVersion, kind: 'InitConfiguration', localAPIEndpoint: { advertiseAddress: '192.0.2.10' }, nodeRegistration },
      { apiVersion, kind: 'ClusterConfiguration', kubernetesVersion: 'v1.34.3', encryptionAlgorithm: algorithm, certificatesDir },
    ]),
  );
  return () => {
    rmSync(certificatesDir, { recursive: true, force: true });
    const sample = user.time('kubeadm init phase certs all --config kubeadm.yaml');
    return proven(sample, () => expectCertificates(textIn(certificatesDir), 10, algorithm));
  };
}

/** Reads and writes the objects, and changes nothing. */
export function kustomizeCat(user: Repository, file: string, crds: number): Work {
  return () => proven(user.time('kustomize cfg cat', file), (output) => expectObjects(output, 'CustomResourceDefinition', crds));
}
