import { holdsCredentials } from '../../../workspace/secrets.js';
import { fenceNameOf, isCode } from '../../../patch/languages.js';
import { isInside } from '../../../patch/outline.js';
import { pause } from '../../../workspace/pause.js';
import type { SourceFile } from '../../codebase.js';
import { isGenerated } from '../../locate/generated.js';
import type { Place } from '../../locate/suspect.js';
import { fenced } from '../../reply/code-blocks.js';
import type { Context } from '../../search/context.js';
import { inItsClass, inShort } from '../evidence/references.js';
import { withComment } from '../excerpts.js';

/** Sections of a prompt, and the code that they show whole. */
export interface Answers {
  sections: string[];
  places: Place[];
}

/** What a name stands for: a file, the definitions that bear it, or nothing that may be shown. */
interface Found {
  name: string;
  file?: SourceFile;
  places: Place[];
}

export const offer =
  'If you need to see other code first, reply only with a line `SHOW name` for each function, class, constant or file.';

/** Of one reply, and of one name. More is browsing. */
const most = { names: 5, namesakes: 3 };
/** Each is read, while the user waits. */
const mostSearchedFiles = 2_000;

/** The definitions and files that the model has asked for. They come from the snapshot, which has no ignored file. */
export class Requests {
  /** The latest first, as those get the room. */
  private found: Found[] = [];

  constructor(private readonly context: Context) {}

  /** Whether any of the names is new, so that the next prompt has more to say. */
  async add(names: readonly string[]): Promise<boolean> {
    const asked = await Promise.all(
      names
        .slice(0, most.names)
        .map(async (name) => this.found.find((one) => one.name === name) ?? (await this.lookUp(name))),
    );
    const isNews = asked.some((one) => !this.found.includes(one));
    this.found = [...new Set([...asked, ...this.found])];
    return isNews;
  }

  /** What is too long comes as its signatures, from which the model can ask again. */
  answers(shown: readonly Place[], maxChars: number): Answers {
    const answers: Answers = { sections: [], places: [] };
    let room = maxChars;
    for (const found of this.found) {
      const isSeen = (place: Place): boolean =>
        [...shown, ...answers.places].some(
          (one) => one.file === place.file && isInside(place.definition, one.definition),
        );
      const answer = versionsOf(found, isSeen).find(({ sections }) => sections.join('').length <= room) ?? {
        sections: [`${found.name} is too long to show.`],
        places: [],
      };
      room -= answer.sections.join('').length;
      answers.sections.unshift(...answer.sections);
      answers.places.push(...answer.places);
    }
    return answers;
  }

  private async lookUp(name: string): Promise<Found> {
    const { codebase } = this.context;
    const [, given = name, inner] = /^(.+?\.\w+)(?:::?|#)([\w$.:#]+)$/.exec(name) ?? [];
    const plain = given.replaceAll('\\', '/').replace(/^\.\//, '');
    const [path] = codebase.files
      .filter((one) => one === plain || one.endsWith(`/${plain}`))
      .sort((a, b) => Number(b === plain) - Number(a === plain) || this.rankOf(a) - this.rankOf(b));
    const file = path === undefined ? undefined : await this.readable(path);
    const isLine = inner !== undefined && /^\d/.test(inner);
    if (file && (!inner || isLine))
      return {
        name,
        file,
        places: file.definitions.filter(({ parent }) => !parent).map((definition) => ({ file, definition })),
      };
    const paths = codebase.files.filter(isCode).sort((a, b) => this.rankOf(a) - this.rankOf(b));
    return {
      name,
      places: await this.bearersOf(inner ?? name, file ? [file.path] : paths.slice(0, mostSearchedFiles)),
    };
  }

  /** A dotted name may start with a class, a module or a variable, so those that match all of it win. */
  private async bearersOf(name: string, paths: string[]): Promise<Place[]> {
    const parts = name.split(/::|\./);
    const last = parts.at(-1) ?? '';
    const bearers: Place[] = [];
    for (const path of last ? paths : []) {
      await pause();
      const file = (await this.context.codebase.text(path))?.includes(last) ? await this.readable(path) : undefined;
      for (const definition of file?.definitions ?? [])
        if (file && definition.name === last) bearers.push({ file, definition });
    }
    const exact = bearers.filter(({ file, definition }) =>
      parts.every((part) => `${file.path}.${definition.symbol}`.split(/[/.]/).includes(part)),
    );
    return (exact.length > 0 ? exact : bearers).slice(0, most.namesakes);
  }

  private async readable(path: string): Promise<SourceFile | undefined> {
    const file = await this.context.codebase.file(path);
    if (!file || isGenerated(file)) return undefined;
    // A mask hides only the credentials of such a file, and not its hosts and accounts.
    return !isCode(path) && holdsCredentials(path, Buffer.from(file.text)) ? undefined : file;
  }

  /** The suspects' files come first, and tests last. */
  private rankOf(path: string): number {
    const { suspects, protection } = this.context;
    const rank = suspects.findIndex(({ file }) => file.path === path);
    return rank >= 0 ? rank : suspects.length + Number(protection.isTest(path));
  }
}

/** The fullest first. */
function versionsOf({ name, file, places }: Found, isSeen: (place: Place) => boolean): Answers[] {
  const unseen = places.filter((place) => !isSeen(place));
  if (places.length === 0) return [{ sections: [`The project has no ${name} that you can see.`], places: [] }];
  if (unseen.length === 0) return [{ sections: [`All of ${name} is shown here.`], places: [] }];
  const block = ({ path }: SourceFile, code: string, note = ''): string =>
    `${path}${note}:\n${fenced(code, fenceNameOf(path))}`;
  const whole = (some: Place[]): Answers => ({
    sections: some.map((place) => block(place.file, inItsClass(place, withComment(place)))),
    places: some,
  });
  const short = (home: SourceFile, lines: string[]): Answers => ({
    sections: [block(home, lines.join('\n'), ', in short')],
    places: [],
  });
  const [first = unseen[0] as Place] = unseen;
  // A file without a grammar is changed a window at a time, so it is shown that way.
  if (file && !file.language) return unseen.map((_, index) => whole(unseen.slice(0, unseen.length - index)));
  if (!file) return [whole(unseen), whole([first]), short(first.file, [inShort(first)])];
  const named = places.filter(({ definition }) => definition.name);
  return [
    { sections: [block(file, file.text.trimEnd())], places: unseen },
    short(file, named.map(inShort)),
    short(
      file,
      named.map(({ definition }) => definition.symbol),
    ),
  ];
}
