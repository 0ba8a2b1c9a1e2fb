import path from 'node:path';
import { childrenOf } from '../../workspace/folders.js';
import { readText, upwards } from '../folder.js';

/** Java's build tools compile and test these too. */
export const jvmSource = /\.(java|kt|groovy|scala)$/;

/** The root-relative files on disk. Hidden folders hold no source and no report, and packages are not ours. */
export function filesOnDisk(root: string, folder = '.'): string[] {
  return childrenOf(path.join(root, folder)).flatMap((entry) => {
    const file = path.posix.join(folder, entry.name);
    if (entry.isDirectory()) return /^(\.|node_modules$)/.test(entry.name) ? [] : filesOnDisk(root, file);
    return entry.isFile() ? [file] : [];
  });
}

/** Empty for the default package. */
export function packageIn(source: string): string {
  return /^\s*package\s+([\w.]+)/m.exec(source.replace(/\/\*[^]*?\*\//g, ''))?.[1] ?? '';
}

/** Leads from the names that a JVM prints to the project's source. Paths are root-relative. */
export class Classes {
  private readonly byStem = new Map<string, string[]>();
  private readonly sources = new Map<string, { text: string; packageName: string }>();

  constructor(
    readonly root: string,
    files: readonly string[],
  ) {
    for (const file of files.filter((one) => jvmSource.test(one))) {
      const { name } = path.posix.parse(file);
      this.byStem.set(name, [...(this.byStem.get(name) ?? []), file]);
    }
  }

  /** Of namesakes in several modules, the one nearest to `near`. A stack's frame knows the file's own name too. */
  fileOf(className: string, near: string, fileName?: string): string | undefined {
    const [, packageName = '', outer = ''] = /^(?:([\w.]*)\.)?(\w*)/.exec(className) ?? [];
    const namesakes = this.byStem.get(fileName?.replace(jvmSource, '') ?? outer) ?? [];
    const found = namesakes.filter((file) => this.read(file).packageName === packageName);
    const nearest = upwards(near).map((folder) => found.find((file) => file.startsWith(`${folder}/`)));
    return nearest.find(Boolean) ?? found[0];
  }

  textOf(file: string): string {
    return this.read(file).text;
  }

  private read(file: string): { text: string; packageName: string } {
    const known = this.sources.get(file);
    if (known) return known;
    const text = readText(this.root, file);
    const source = { text, packageName: packageIn(text) };
    this.sources.set(file, source);
    return source;
  }
}
