/** The annotations that certplan writes. */

/** On an object that a layout made, and may replace or prune. */
export const MADE_BY = 'certplan.dev/made-by';
export const EXPIRES = 'certplan.dev/expires';
export const RENEWS = 'certplan.dev/renews';
/** On a Secret that certplan encrypted: a keyed fingerprint of its content, and a digest of its ciphertext. */
export const ENCRYPTED = 'certplan.dev/encrypted';

/** On a pod template. */
export const WIRED_BY = 'certplan.dev/wired-by';
export const COMPONENTS = 'certplan.dev/components';
export const VOLUMES = 'certplan.dev/volumes';
export const CHECKSUM = 'certplan.dev/checksum';
export const KEYS = 'certplan.dev/keys';

/** On an object whose caBundle certplan wrote, or asked cainjector to write. */
export const BUNDLE_WRITER = 'certplan.dev/ca-bundle-writer';
/** Beside it: the components whose caBundles in the same object are an external writer's. */
export const BUNDLES_LEFT = 'certplan.dev/ca-bundles-left';

/** Files of this ending hold plaintext keys, and Git is told to ignore them. */
export const SECRET_FILE_ENDING = '.certplan-secret.yaml';
/** Files of this ending hold one encrypted Secret each, and are committed. */
export const SOPS_FILE_ENDING = '.sops.yaml';
