// The rows that have a goal.
import { type Algorithm, expectCertificates, expectMatches, proven } from './evidence.ts';
import { KARMADA_CERTIFICATES, RENDER, type Repository, components, karmada, large, members } from './inputs.ts';
import type { Work } from './measure.ts';
import { helmCertificates, kubeadmCertificates, kustomizeCat } from './peers.ts';
import type { Goal, Row } from './row.ts';

const twiceAsFast: Goal = { text: 'ratio 0.5', isMet: (ours, peer) => ours.seconds <= peer.seconds / 2 };
const twiceAsLean: Goal = {
  text: 'ratio 0.5, half the memory',
  isMet: (ours, peer) => twiceAsFast.isMet(ours, peer) && ours.megabytes <= peer.megabytes / 2,
};
const linear: Goal = {
  text: 'grows no faster than the output',
  isMet: (big, small) =>
    Math.max(big.seconds / small.seconds, big.megabytes / small.megabytes) <= big.outputSize / small.outputSize,
};

/** How long the search for primes takes depends on the seed, so each run has its own. */
function rendering(user: Repository, certificates: number, algorithm: Algorithm = 'ECDSA-P256'): Work {
  return () => {
    if (algorithm.startsWith('RSA')) user.newSeed();
    return proven(user.time(RENDER), (output) => expectCertificates(output, certificates, algorithm));
  };
}

function elevenKeys(algorithm: Algorithm, runs: number): Row {
  return {
    name: `kubeadm-${algorithm.slice('RSA-'.length)}`,
    work: `11 keys, ${algorithm}`,
    peer: '`kubeadm init phase certs all`',
    goal: twiceAsFast,
    runs,
    prepare: () => [
      rendering(components(8, { keys: { algorithm } }, ['a', 'b', 'c']), 11, algorithm),
      kubeadmCertificates(algorithm),
    ],
  };
}

function besideCrds(form: 'stream' | 'list'): Row {
  return {
    name: `large-${form}`,
    work: `Karmada beside 25 MB of CRDs, as a ${form === 'list' ? 'ResourceList' : form}`,
    peer: '`kustomize cfg cat`',
    goal: twiceAsLean,
    runs: 3,
    prepare: () => {
      const { user, crds, verify } = large();
      const list = form === 'list' ? user.resourceList() : undefined;
      return [() => proven(user.time(list ? 'certplan' : RENDER, list), verify), kustomizeCat(user, list ?? 'all.yaml', crds)];
    },
  };
}

function growth(things: string, small: number, big: number, work: (count: number) => Work): Row {
  return {
    name: `${things}-${big}`,
    work: `${big.toLocaleString('en')} ${things}`,
    peer: `${small.toLocaleString('en')} ${things}`,
    goal: linear,
    runs: big > 1000 ? 1 : 3,
    prepare: () => [work(big), work(small)],
  };
}

const ofComponents = (count: number): Work => rendering(components(count), count + 1);

function ofMembers(count: number): Work {
  const user = members(count);
  return () =>
    proven(user.time(RENDER), (output) => {
      expectMatches(output, /^kind: Role$/gm, 2 * count + 1);
      expectMatches(output, /^ {2}name: karmada-es-/gm, count);
    });
}

export const goals: Row[] = [
  {
    name: 'karmada',
    work: 'The split Karmada render, at defaults',
    peer: '`helm template`, at defaults',
    goal: { text: 'ratio 0.1, under 100 MB', isMet: (ours, peer) => ours.seconds <= peer.seconds / 10 && ours.megabytes < 100 },
    runs: 7,
    prepare: () => [rendering(karmada(), KARMADA_CERTIFICATES), helmCertificates('RSA-2048')],
  },
  {
    name: 'karmada-rsa',
    work: 'The same, RSA-2048',
    peer: 'the same',
    goal: twiceAsFast,
    runs: 7,
    prepare: () => [
      rendering(karmada({ keys: { algorithm: 'RSA-2048' } }), KARMADA_CERTIFICATES, 'RSA-2048'),
      helmCertificates('RSA-2048'),
    ],
  },
  {
    name: 'karmada-ecdsa',
    work: 'The same, ECDSA on both sides',
    peer: '`helm template`, ECDSA',
    goal: { text: 'ratio 2', isMet: (ours, peer) => ours.seconds <= 2 * peer.seconds },
    runs: 11,
    prepare: () => [rendering(karmada(), KARMADA_CERTIFICATES), helmCertificates('ECDSA-P256')],
  },
  elevenKeys('RSA-2048', 11),
  elevenKeys('RSA-3072', 7),
  besideCrds('stream'),
  besideCrds('list'),
  growth('components', 100, 1000, ofComponents),
  growth('components', 1000, 5000, ofComponents),
  growth('members', 10, 1000, ofMembers),
  growth('members', 1000, 5000, ofMembers),
];
