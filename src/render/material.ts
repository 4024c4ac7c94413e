import { unlessRefused } from '../diagnostics.ts';
import type { IssuedFile, Material } from '../manifests/material.ts';
import { readCertificates, readPublicKeys } from '../pki/read.ts';
import { fingerprintOf } from '../pki/stored.ts';
import { isIssuedBy } from '../pki/verify.ts';
import { type Content, type Trust, keyNames, signersOf } from '../plan/plan.ts';
import { stampOf, trustedKeys } from '../plan/schedule.ts';
import type { Issuer } from './issue.ts';

/** The PEM in a file: the file itself, and what a kubeconfig embeds. */
export function pemIn(text: string): string {
  const embedded = [...text.matchAll(/-data"?: *["']?([A-Za-z0-9+/=]+)/g)].map(([, data = '']) =>
    Buffer.from(data, 'base64').toString(),
  );
  return [text, ...embedded].join('\n');
}

/** Issues everything at once, so that RSA keys are searched for side by side, and hands it over ready to use. */
export async function issueMaterial(issuer: Issuer, needs: { contents: Content[]; trusts: Trust[] }): Promise<Material> {
  const { plan, vault } = issuer;
  const [files, bundles] = await Promise.all([
    Promise.all([...new Set(needs.contents)].map(async (content) => [content, await issuer.file(content)] as const)).then(
      (all) => new Map(all),
    ),
    Promise.all(needs.trusts.map(async (trust) => [trust, await issuer.bundle(trust)] as const)).then((all) => new Map(all)),
  ]);
  const signers = [...(await issuer.issued()).authorities.values()].flat();

  function recognises(text: string): boolean {
    const names = keyNames(plan);
    const known = names.flatMap((name) => (vault ? trustedKeys(vault.state, name) : []).map(({ record }) => record.fingerprint));
    const pem = pemIn(text);
    if (readPublicKeys(pem).some((spki) => known.includes(fingerprintOf(spki)))) return true;
    return readCertificates(pem).some((certificate) => signers.some((signer) => isIssuedBy(certificate, signer.certificate)));
  }

  return {
    file: (content) => files.get(content) as IssuedFile,
    bundle: (trust) => (bundles.get(trust) as IssuedFile).text,
    stamp: (contents) => {
      const names = new Set(contents.flatMap((content) => signersOf(content, plan.identities)));
      return vault
        ? [...names]
            .sort()
            .map((name) => `${name}=${stampOf(vault.state, name)}`)
            .join(',')
        : '';
    },
    recognises: (text) =>
      unlessRefused(
        () => recognises(text),
        () => false,
      ),
  };
}
