// An admission webhook that rereads the certificate in --cert-dir, as controller-runtime does.
import { flag, read, ready, serve, webhook } from './kit.ts';

const material = () => ({ cert: read(`${flag('cert-dir')}/tls.crt`), key: read(`${flag('cert-dir')}/tls.key`) });
void serve(Number(flag('port')), material, webhook).then(() => ready());
