import { readFileSync, statSync } from 'node:fs';
import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { decodeText } from '../../workspace/decode.js';
import { existingFile } from '../folder.js';
import type { Launch, RunnerReport, ReportedTest } from '../runner.js';
import type { LoadError } from '../test-run.js';

/** Far above any real report's text. It only stops entities that expand without end. */
const mostExpandedChars = 50_000_000;

/** A report is parsed in memory, at many times its size. */
const largestReportMb = 20;

export interface JunitTest extends ReportedTest {
  className: string;
}

/** Why a report of any format is not read, if its size forbids that. */
export function refuseLarge(file: string): LoadError | undefined {
  const isLarge = statSync(file).size > largestReportMb * 1e6;
  return isLarge ? { message: `The report ${file} is over ${largestReportMb} MB, and was not read.` } : undefined;
}

export function readJunit(file: string, launch: Launch): Omit<RunnerReport, 'tests'> & { tests: JunitTest[] } {
  const refusal = refuseLarge(file);
  if (refusal) return { tests: [], loadErrors: [refusal], complete: true };
  const text = decode(readFileSync(file));
  const validity = XMLValidator.validate(text);
  if (validity !== true) {
    const message = `The JUnit report ${file} is not valid XML: ${validity.err.msg} (line ${validity.err.line})`;
    return { tests: [], loadErrors: [{ message }], complete: true };
  }
  const parser = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: '@',
    parseTagValue: false,
    alwaysCreateTextNode: true,
    htmlEntities: true,
    processEntities: { enabled: true, maxTotalExpansions: Infinity, maxExpandedLength: mostExpandedChars },
    isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
  });
  return { tests: testsIn(parser.parse(text) as Element, [], undefined, launch), loadErrors: [], complete: true };
}

type Element = { [attribute in `@${string}` | '#text']?: string } & {
  [child in 'testsuites' | 'testsuite' | 'testcase' | 'failure' | 'error' | 'skipped']?: Element[];
};

function decode(bytes: Buffer): string {
  const declared = /^<\?xml[^>]*encoding=["'](ISO-8859-1|windows-1252)/i.exec(bytes.toString('latin1', 0, 100))?.[1];
  return decodeText(bytes, declared).trimStart();
}

function testsIn(parent: Element, suites: string[], suiteFile: string | undefined, launch: Launch): JunitTest[] {
  const own = (parent.testcase ?? []).map((element): JunitTest => {
    const name = element['@name'] ?? '';
    const faults = [...(element.failure ?? []), ...(element.error ?? [])];
    const isSkipped = element.skipped ?? /^(notrun|skipped|disabled)$/.test(element['@status'] ?? '');
    const faultless = isSkipped ? 'skipped' : 'passed';
    const line = Number(element['@line']);
    const seconds = Number(element['@time']);
    return {
      id: [...new Set([...suites, element['@classname'] ?? ''])].filter(Boolean).concat(name).join(' > '),
      name,
      className: element['@classname'] ?? '',
      file: existingFile(launch, element['@file'] ?? suiteFile),
      line: line > 0 ? line : undefined,
      status: faults.length > 0 ? 'failed' : faultless,
      failure: faults.map(describeFault).join('\n\n'),
      durationMs: seconds >= 0 ? 1000 * seconds : undefined,
      base: launch.cwd,
    };
  });
  const nested = [
    ...(parent.testsuites ?? []).flatMap((group) => testsIn(group, suites, suiteFile, launch)),
    ...(parent.testsuite ?? []).flatMap((suite) =>
      testsIn(suite, [...suites, suite['@name'] ?? ''], suite['@file'] ?? suiteFile, launch),
    ),
  ];
  return [...own, ...nested];
}

function describeFault({ '@message': message = '', '#text': text = '' }: Element): string {
  return text.includes(message) ? text : `${message}\n${text}`;
}
