// jest compiles its own matchers, and every package, anew for each test file. A compiled script holds no state, and can
// be run in any number of contexts, so the same text need not be compiled twice.
const vm = require('node:vm');

const { compileFunction, Script } = vm;
const isPackage = (options) => /[\\/]node_modules[\\/]/.test(options?.filename ?? '');
const known = new Map();

module.exports = { keepScripts };

function keepScripts() {
  vm.Script = new Proxy(Script, {
    construct: (_, [code, options], kind) =>
      isPackage(options) && kind === vm.Script
        ? scriptOf(code, options)
        : Reflect.construct(Script, [code, options], kind),
  });
  // Since version 30.
  vm.compileFunction = (code, parameters, options) => {
    if (!isPackage(options) || !options.parsingContext) return compileFunction(code, parameters, options);
    const wrapped = `(function (${parameters.join(', ')}) {\n${code.replace(/^#!.*/, '')}\n})`;
    return scriptOf(wrapped, { ...options, lineOffset: -1 }).runInContext(options.parsingContext);
  };
}

function scriptOf(code, options) {
  const { filename } = options;
  if (known.get(filename)?.code !== code) {
    // An `import()` belongs to the current run.
    const importModuleDynamically = (...request) => known.get(filename).options.importModuleDynamically(...request);
    known.set(filename, { code, script: new Script(code, { ...options, importModuleDynamically }) });
  }
  return Object.assign(known.get(filename), { options }).script;
}
