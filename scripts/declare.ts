// Writes the library's type declarations.
import { readFileSync, writeFileSync } from 'node:fs';
import ts from 'typescript';

for (const name of ['index', 'diagnostics']) {
  const fileName = `src/${name}.ts`;
  const { outputText, diagnostics = [] } = ts.transpileDeclaration(readFileSync(fileName, 'utf8'), {
    fileName,
    reportDiagnostics: true,
  });
  if (diagnostics[0]) throw new Error(`${fileName}: ${ts.flattenDiagnosticMessageText(diagnostics[0].messageText, '\n')}`);
  writeFileSync(`dist/${name}.d.cts`, outputText.replaceAll(".ts';", ".cjs';"));
}
