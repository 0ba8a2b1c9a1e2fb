import path from 'node:path';
import { decodeText } from '../../workspace/decode.js';
import type { Ecosystem, SourceFiles } from '../ecosystem.js';
import type { TestPlan } from '../test-plan.js';
import { goTest } from './go-test.js';
import { goModules, modulesOnDisk } from './modules.js';
import { goSandbox } from './sandbox.js';
import { goVet } from './vet.js';

const effects =
  /\b(?:os\.(?!Getenv|LookupEnv|Args|Exit|Std|Err|Is|ReadFile|ReadDir|Open\b|L?[sS]tat|Getwd|Path|File\w*\b|DirEntry)\w+|ioutil\.(?:Write|Temp)\w+|(?:exec|net|http|sql|syscall|unix|windows|smtp|rpc|tls|plugin|C)\.(?!Status|Method|Header\b|Parse|IP)[A-Za-z]\w*)/;
/** Packages of other authors that only judge values. */
const purePackage = /^(github\.com\/(stretchr\/testify|google\/go-cmp)|golang\.org\/x\/(text|exp)|gotest\.tools)/;
const importLine = /^(?:import |\t)(?:([\w.]+) )?"([\w./-]+)"$/gm;
const unprovided =
  /(?:no required module provides|missing go\.sum entry for module providing|cannot find module providing) package ([^\s;:]+)/;
const newerGo = /requires go >= (\d[\d.]*\d)|note: module requires Go (\d[\d.]*\d)|^go: download go(\d[\d.]*\d)\b/m;
const outOfStep = /updates to go\.mod needed[^]{0,80}?(go mod tidy)|inconsistent vendoring[^]*(go mod vendor)/;

export const go: Ecosystem = {
  name: 'go',
  sources: /\.go$/,
  runners: [goTest],
  checkers: [goVet],
  manifests: /(^|\/)go\.(mod|work)$/,
  testFiles: /_test\.go$/,
  commands: {
    programs: /^go$/,
    tools: { check: /^(golangci-lint|staticcheck)( |$)/, chore: /^govulncheck( |$)/ },
    optionVariables: ['GOFLAGS'],
    respell,
  },
  faults: { missingDependency, needsSetup, noTests: /^no packages to test/m },
  sandbox: goSandbox,
  canaries: {
    files: /\.go$/,
    failing: (source, _mark, word) => Buffer.concat([source, Buffer.from(`\nvar _ int = "${word}"\n`)]),
  },
  effects: { calls: effects, imported: importedEffect },
};

/** Alone, `go test` takes one package. */
function respell([program = '', ...args]: string[]): string[] {
  if (program !== goTest.name) return [program, ...args];
  return args.includes('./...') ? [program, ...args.filter((word) => word !== './...')] : [program, '.', ...args];
}

function missingDependency(text: string, plan: TestPlan, root: string): string | undefined {
  const wanted = unprovided.exec(text)?.[1];
  if (!wanted || modulesOnDisk({ plan, root }).some(({ name }) => wanted.startsWith(`${name}/`))) return undefined;
  return `"${wanted}" is not available. Run "go mod tidy", then try again.`;
}

function needsSetup(text: string): string | undefined {
  const version = newerGo.exec(text)?.slice(1).find(Boolean);
  if (version) return `The project needs Go ${version}, and an older one is installed. Install that version`;
  const command = outOfStep.exec(text)?.slice(1).find(Boolean);
  return command && `The project's modules are out of step with go.mod. Run "${command}"`;
}

/** A package with effects under another name, or one that we cannot see into. */
function importedEffect(words: ReadonlySet<string>, source: string, { files, read }: SourceFiles): string | undefined {
  const own = goModules(files, (file) => decodeText(read(file) ?? Buffer.alloc(0)));
  for (const [, alias, name = ''] of source.matchAll(importLine)) {
    const usual = path.posix.basename(name.replace(/[./]v\d+$/, '')).replace(/^go-|[-.]go$/, '');
    const isRenamed = alias !== undefined && effects.test(`${usual}.Remove`);
    const isUnseen = /^[^/]+\./.test(name) && !purePackage.test(name) && !own.some((one) => name.startsWith(one.name));
    if ((isRenamed || isUnseen) && (alias === '.' || words.has(alias ?? usual))) return name;
  }
  return undefined;
}
