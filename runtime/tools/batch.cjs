// Compiles many variants of some code into one test program, and runs that once for each. src/fix/batch.ts writes the job.
const { spawnSync } = require('node:child_process');
const { readFileSync, writeFileSync } = require('node:fs');
const path = require('node:path');

// rustc reports names, then types, then borrows, each only once the one before is right.
const mostBuilds = 6;
const patience = { leastMs: 300, slowdown: 4 };
const variant = /\/\*variant (\d+)\*\/[^]*?\/\*end\*\//g;

const job = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const root = process.cwd();
const env = { ...process.env, ...job.env, ELECTRON_RUN_AS_NODE: undefined };
const say = (number, answer) => console.log(JSON.stringify({ number: Number(number), answer }));

const program = build();
if (program) runEach(program);

function build() {
  for (let builds = 0; builds < mostBuilds; builds++) {
    const [tool, ...args] = job.build;
    const { status, stdout, stderr } = spawnSync(tool, args, {
      cwd: job.buildIn,
      env,
      encoding: 'utf8',
      maxBuffer: Infinity,
    });
    const lines = `${stdout}\n${stderr}`.split('\n');
    const records = lines.filter((line) => line.startsWith('{')).map((line) => JSON.parse(line));
    if (status === 0) return path.resolve(job.program ?? records.findLast((one) => one.profile?.test).executable);
    if (!dropFaulty([...records.flatMap(placesInRecord), ...lines.flatMap(placesInLine)])) break;
  }
  return undefined;
}

/** Of one of rustc's errors. The first is where it shows, and the others are what led to it. */
function placesInRecord({ message }) {
  if (message?.level !== 'error') return [];
  const inSource = (span) => (span.expansion ? [span, ...inSource(span.expansion.span)] : [span]);
  const spans = message.spans.toSorted((a, b) => b.is_primary - a.is_primary).flatMap(inSource);
  return [spans.map((span) => ({ file: span.file_name, line: span.line_start }))];
}

function placesInLine(text) {
  const [, file, line] = /^(\S+?):(\d+):\d+: /.exec(text) ?? [];
  return file ? [[{ file, line: Number(line) }]] : [];
}

/** Takes out the variant that each error lies in. Says whether there was any. */
function dropFaulty(errors) {
  const variants = job.files.flatMap(variantsIn);
  const holds = (one, { file, line }) =>
    one.from <= line && line <= one.to && `/${one.file}`.endsWith(path.posix.join('/', file.replaceAll('\\', '/')));
  const faulty = new Set(
    errors.flatMap((places) => places.flatMap((place) => variants.filter((one) => holds(one, place)))[0]?.number ?? []),
  );
  for (const file of job.files) {
    const blanked = (text, number) => (faulty.has(number) ? text.replace(/[^\n]/g, '') : text);
    writeFileSync(file, readFileSync(file, 'utf8').replace(variant, blanked));
  }
  for (const number of faulty) say(number, 'failed');
  return faulty.size > 0;
}

function variantsIn(file) {
  const text = readFileSync(file, 'utf8');
  let [offset, line] = [0, 1];
  const lineAt = (index) => {
    line += text.slice(offset, (offset = index)).split('\n').length - 1;
    return line;
  };
  return [...text.matchAll(variant)].map((match) => ({
    file,
    number: match[1],
    from: lineAt(match.index),
    to: lineAt(match.index + match[0].length),
  }));
}

function runEach(executable) {
  const cwd = path.join(root, job.runIn);
  const answerOf = (number, timeout) => {
    const own = { ...env, [job.variable]: number, ...(job.folderVariable && { [job.folderVariable]: cwd }) };
    const options = { cwd, env: own, stdio: 'ignore', timeout, killSignal: 'SIGKILL' };
    const { status, error } = spawnSync(executable, job.arguments, options);
    if (error?.code === 'ETIMEDOUT') return 'slow';
    return status === 0 ? 'promising' : 'failed';
  };
  const started = Date.now();
  // With no variant the tests must fail, or a pass says nothing.
  if (answerOf('', job.ms) === 'promising') return;
  const timeout = patience.leastMs + patience.slowdown * (Date.now() - started);
  const numbers = job.files.flatMap(variantsIn).map(({ number }) => number);
  for (const number of numbers.sort((a, b) => a - b)) {
    if (Date.now() - started > job.ms) return;
    say(number, answerOf(number, timeout));
  }
}
