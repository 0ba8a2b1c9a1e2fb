import { foldersOf, readText } from '../folder.js';
import type { Launch } from '../runner.js';

interface GoModule {
  name: string;
  /** Root-relative. */
  folder: string;
}

/** The modules among root-relative files, longest name first. */
export function goModules(files: readonly string[], read: (file: string) => string): GoModule[] {
  return foldersOf('go.mod', files)
    .flatMap((folder) => {
      const name = /^module\s+"?([^\s"]+)/m.exec(read(folder === '.' ? 'go.mod' : `${folder}/go.mod`))?.[1];
      return name ? { name, folder } : [];
    })
    .sort((a, b) => b.name.length - a.name.length);
}

export function modulesOnDisk({ plan, root }: Pick<Launch, 'plan' | 'root'>): GoModule[] {
  return goModules(plan.manifests, (file) => readText(root, file));
}
