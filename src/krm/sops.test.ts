import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { encryptValue, macOf } from './sops.ts';

test('a value is encrypted as sops 3.13 does it', () => {
  const key = Buffer.from(Array.from({ length: 32 }, (_, index) => index));
  assert.is(
    encryptValue(key, 'a2V5', 'data:tls.key:', Buffer.alloc(32)),
    `ENC[AES256_GCM,data:3q6pHg==,iv:${'A'.repeat(43)}=,tag:Cy/l43h6hiR4nxQwEna1wg==,type:str]`,
  );
});

test('the MAC is that of mac_only_encrypted', () => {
  assert.is(
    macOf(['Y3J0', 'a2V5']),
    '96065E60C7D776B9EE11082B7A0A4FE4ECEE8963405EDB85DB8853DB6B161956579DC44FEF61D15B98B12595955522CB30AF021164EDD6595FB4BA36E916DB11',
  );
});

test.run();
