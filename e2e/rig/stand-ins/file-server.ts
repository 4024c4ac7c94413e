// The smallest stand-in: serves the pod's own files over TLS, with the certificate in --cert-dir.
import { flag, read, ready, serve } from './kit.ts';

const material = () => ({ cert: read(`${flag('cert-dir')}/tls.crt`), key: read(`${flag('cert-dir')}/tls.key`) });
void serve(8443, material, ({ url }) => ({ text: read(url!) })).then(() => ready());
