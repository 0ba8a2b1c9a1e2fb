// Prints a line of JSON for each type error in the given files that the project's own TypeScript can fix.
'use strict';
const path = require('node:path');

/** The fixes that finish what a person wrote. Others silence the error, write a stub or delete code. */
const wantedFixes = [
  'import',
  'forgottenThisPropertyAccess',
  'spelling',
  'addMissingAwaitToInitializer',
  'addMissingAwait',
  'fixAwaitInSyncFunction',
  'addMissingNewOperator',
  'fixMissingCallParentheses',
  'fixConvertConstToLet',
  'fixImportNonExportedMember',
  'fixAddReturnStatement',
];
/** Finding the fixes of one error can mean reading every export of every package. */
const mostErrorsInFile = 20;

const files = process.argv.slice(2).map((file) => path.resolve(file));
const services = new Map();

for (const file of files) {
  const ts = require(require.resolve('typescript', { paths: [path.dirname(file)] }));
  const config = ts.findConfigFile(path.dirname(file), ts.sys.fileExists);
  if (!services.has(config)) services.set(config, serviceFor(ts, config));
  for (const offer of offersIn(ts, services.get(config), file)) console.log(JSON.stringify(offer));
}

function serviceFor(ts, config) {
  const parseHost = { ...ts.sys, onUnRecoverableConfigFileDiagnostic() {} };
  const project = config && ts.getParsedCommandLineOfConfigFile(config, {}, parseHost);
  const options = project?.options ?? { target: ts.ScriptTarget.ESNext, module: ts.ModuleKind.NodeNext };
  const names = [...new Set([...(project?.fileNames ?? []), ...files.map(slashed)])];
  return ts.createLanguageService({
    ...ts.sys,
    useCaseSensitiveFileNames: () => ts.sys.useCaseSensitiveFileNames,
    getCompilationSettings: () => options,
    getDefaultLibFileName: ts.getDefaultLibFilePath,
    getScriptFileNames: () => names,
    getScriptVersion: () => '1',
    getScriptSnapshot(name) {
      const text = ts.sys.readFile(name);
      return text === undefined ? undefined : ts.ScriptSnapshot.fromString(text);
    },
  });
}

function offersIn(ts, service, file) {
  const name = slashed(file);
  const positionOf = (within, offset) => {
    const { line, character } = service.getProgram().getSourceFile(within).getLineAndCharacterOfPosition(offset);
    return [line, character];
  };
  const replacementsOf = ({ fileName, textChanges }) =>
    textChanges.map(({ span, newText }) => ({
      path: relative(fileName),
      start: positionOf(fileName, span.start),
      end: positionOf(fileName, span.start + span.length),
      text: newText,
    }));
  const format = ts.getDefaultFormatCodeSettings('\n');
  const errors = service.getSemanticDiagnostics(name).slice(0, mostErrorsInFile);
  return errors.map(({ start, length, code, messageText }) => ({
    message: ts.flattenDiagnosticMessageText(messageText, '\n'),
    at: { path: relative(file), row: positionOf(name, start)[0] },
    fixes: service
      .getCodeFixesAtPosition(name, start, start + length, [code], format, {})
      .filter(({ fixName, changes }) => wantedFixes.includes(fixName) && !changes.some(({ isNewFile }) => isNewFile))
      .sort((a, b) => wantedFixes.indexOf(a.fixName) - wantedFixes.indexOf(b.fixName))
      .map(({ changes }) => changes.flatMap(replacementsOf)),
  }));
}

function relative(file) {
  return slashed(path.relative('.', file));
}

function slashed(file) {
  return file.split(path.sep).join('/');
}
