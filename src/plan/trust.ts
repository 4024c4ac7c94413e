/** Who must trust whom, when some certificates come from outside. */
import { type Diagnostic, error } from '../diagnostics.ts';
import type { Layout } from '../config/types.ts';
import { remember } from '../remember.ts';
import type { Publication, Trust } from './plan.ts';
import { type ResolvedComponent, type ResolvedCredential, isGenerated, serves } from './resolve.ts';

function bundleOf({ outside }: ResolvedCredential): string | undefined {
  return (outside?.filesystem ?? outside?.certManager)?.trust;
}

export function unite(...trusts: Trust[]): Trust {
  return {
    authorities: [...new Set(trusts.flatMap(({ authorities }) => authorities))],
    extra: [...new Map(trusts.flatMap(({ extra }) => extra).map((bundle) => [bundle.pem, bundle])).values()],
    ...(trusts.some(({ withSigners }) => withSigners) && { withSigners: true }),
  };
}

/** What verifies a credential, as far as the layout knows. */
function anchorsOf(credential: ResolvedCredential): Trust {
  const pem = bundleOf(credential);
  return {
    authorities: isGenerated(credential) ? [credential.authority] : [],
    extra: pem === undefined ? [] : [{ pem, place: credential.place('provider') }],
  };
}

function isUnknown(credential: ResolvedCredential): boolean {
  return credential.outside !== undefined && bundleOf(credential) === undefined;
}

function verifiesOthers({ flags, env, kubeconfig }: ResolvedCredential): boolean {
  return kubeconfig !== undefined || Object.values({ ...flags, ...env }).includes('ca');
}

/**
 * Returns what a credential's `ca` file must hold: whatever verifies the other side of its link.
 * Undefined when both sides come from one outside CA, where the delivered file serves.
 */
export function linkTrust(
  all: readonly ResolvedCredential[],
  problems: Diagnostic[],
): (credential: ResolvedCredential) => Trust | undefined {
  const sides = new Map<string, { trust: Trust; unknown?: ResolvedCredential }>();
  const reported = new Set<ResolvedCredential>();

  function otherSide({ link, usage, kind }: ResolvedCredential): { trust: Trust; unknown?: ResolvedCredential } {
    const own = kind === 'leaf' ? usage : 'peer';
    return remember(sides, `${own} ${link}`, () => {
      const others = all.filter(
        (other) => other.kind === 'leaf' && other.link === link && (own === 'peer' || other.usage !== own),
      );
      return { trust: unite(...others.map(anchorsOf)), unknown: others.find(isUnknown) };
    });
  }

  return (credential) => {
    const { trust, unknown } = otherSide(credential);
    const hasOtherCa = trust.authorities.length > 0 || trust.extra.some(({ pem }) => pem.trim() !== bundleOf(credential)?.trim());
    if (!isGenerated(credential) && !(hasOtherCa && verifiesOthers(credential))) return undefined;
    if (isUnknown(credential) && trust.authorities.length === 0 && unknown) return undefined;
    if (unknown && verifiesOthers(credential) && !reported.has(unknown)) {
      reported.add(unknown);
      const message = `${credential.component} must verify this certificate, whose CA the layout does not know; give the provider a \`trust\` bundle`;
      problems.push(error(message, unknown.place('provider')));
    }
    return unite({ ...anchorsOf(credential), withSigners: credential.withSigners }, trust);
  };
}

/** Who writes the caBundle of the objects that dial a component, and what it holds. */
export function publicationOf(
  layout: Layout,
  { name, credentials, caBundle, unpublished }: ResolvedComponent,
  problems: Diagnostic[],
): Publication | undefined {
  const servers = credentials.filter(serves);
  const [first] = servers;
  if (!first || unpublished) return undefined;
  const unknown = servers.find(isUnknown);
  const place = layout.place('components', name, 'caBundle');
  const also = caBundle?.alsoTrust === undefined ? [] : [{ pem: caBundle.alsoTrust, place }];
  const writer = caBundle?.writer ?? (unknown?.outside?.certManager ? 'cainjector' : 'certplan');
  const remedy = 'give its provider a `trust` bundle, or name another caBundle.writer';
  if (also.length > 0 && writer !== 'certplan') {
    const message = `cannot reach the caBundle of ${name}, whose writer is ${writer}; add the CA where that writer reads it, or let certplan write during the overlap`;
    problems.push(error(message, place));
  }
  if (writer === 'cainjector' && !first.outside && first.files.ca !== 'ca.crt') {
    problems.push(
      error(`cannot be cainjector, which reads ca.crt, and Secret ${first.secretName} keeps its CA otherwise`, place),
    );
  }
  return {
    writer,
    trust: unite(...servers.map(anchorsOf), {
      authorities: [],
      extra: also,
      withSigners: servers.some(({ presentsNoChain }) => presentsNoChain),
    }),
    injectFrom: first.outside?.filesystem
      ? undefined
      : { kind: first.outside ? 'Certificate' : 'Secret', name: first.secretName },
    obstacle: unknown && error(`needs the CA of ${name}, which the layout does not know; ${remedy}`),
  };
}
