import type { FromSchema } from 'json-schema-to-ts';
import type { Path, Place } from '../diagnostics.ts';
import type { componentSchema, credentialSchema, externalEtcdSchema, outsideProviderSchema, specSchema } from './schema.ts';
import type { keyRecordSchema, keySetSchema, stateSchema } from './state-schema.ts';

export type Spec = FromSchema<typeof specSchema>;
export type ComponentConfig = FromSchema<typeof componentSchema>;
export type CredentialConfig = FromSchema<typeof credentialSchema>;
export type ExternalEtcd = FromSchema<typeof externalEtcdSchema>;
export type Provider = FromSchema<typeof outsideProviderSchema>;
export type State = FromSchema<typeof stateSchema>;
export type KeyRecord = FromSchema<typeof keyRecordSchema>;
export type KeySet = FromSchema<typeof keySetSchema>;
export type Algorithm = NonNullable<KeyRecord['algorithm']>;

/** A valid layout file, with its defaults. */
export interface Layout {
  name: string;
  namespace: string;
  /** `namespace/name`: what the state and the rendered objects record. */
  id: string;
  clusterDomain: string;
  algorithm: Algorithm;
  /** In seconds. */
  lifetimes: { leaf: number; authority: number };
  spec: Spec;
  /** Where a field under `spec` stands. */
  place(...field: Path): Place;
}
