// node-forge's types cover only its main module, which loads all of its ciphers and its TLS stack.
declare module 'node-forge/lib/asn1.js' {
  import { asn1 } from 'node-forge';
  export default asn1;
}
