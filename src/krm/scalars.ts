/** What an unquoted scalar means to Kubernetes, whose parser (go-yaml 2) follows neither YAML 1.1 nor 1.2 exactly. */

const WORDS = new Map<string, unknown>(
  (
    [
      [null, ' ~ null Null NULL'],
      [true, 'y Y yes Yes YES true True TRUE on On ON'],
      [false, 'n N no No NO false False FALSE off Off OFF'],
      [Infinity, '.inf .Inf .INF +.inf +.Inf +.INF'],
      [-Infinity, '-.inf -.Inf -.INF'],
      [NaN, '.nan .NaN .NAN'],
    ] as const
  ).flatMap(([value, words]) => words.split(' ').map((word): [string, unknown] => [word, value])),
);
const NUMBER_START = /^[-+.\d]/;
const PREFIXED_INTEGER = /^([-+]?)0(x[\da-f]+|b[01]+|o?[0-7]+)$/i;
const DECIMAL = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;

export function resolvePlain(text: string): unknown {
  if (text.length <= 5 && WORDS.has(text)) return WORDS.get(text);
  if (!NUMBER_START.test(text)) return text;
  const digits = text.startsWith('.') ? text : text.replaceAll('_', '');
  const [, sign, body] = PREFIXED_INTEGER.exec(digits) ?? [];
  if (body) return (sign === '-' ? -1 : 1) * Number(/^\d/.test(body) ? `0o${body}` : `0${body}`);
  // A hash such as 12e45678 overflows, and so stays a string.
  return DECIMAL.test(digits) && Number.isFinite(Number(digits)) ? Number(digits) : text;
}
