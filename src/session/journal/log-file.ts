import type { EntrySource, Part } from './entry.js';
import type { FieldFinder } from './fields.js';
import { isDayFile, sourceOf } from './places.js';
import { dateIn, stampOf } from './stamps.js';
import { depths, titlesOf, type Title } from './titles.js';

/** One entry of a file that holds many. */
export type LogEntry = EntrySource & { part: Part };

export const isLogEntry = (entry: EntrySource): entry is LogEntry => !!entry.part;

interface Section {
  title: Title;
  /** The title above it that gives its date. */
  group?: Title;
  end: number;
}

/** A date line stands right under its title. */
const dateWithinCharacters = 400;
/** A title that names a session, and is only a section of the entry that it stands in. */
const aboutASession =
  /\b(next|plan\w*|goals?|priorit\w+|remaining|todo|upcoming|previous|recap|summary|notes|statistics)\b/i;
/** These date a document or one of its facts, and start nothing. */
const datesSomething =
  /^\W*((last )?updated|started|created|due|deadline|target|since|until|by|on|in|as of|from|for|before|after)\b/i;

/** The entries of a file that holds many, in the file's order. A day's file is one, unless it holds several sessions. */
export function splitLog(path: string, text: string, findField: FieldFinder): LogEntry[] {
  const titles = titlesOf(text);
  const stamped = stampedSections(titles, text);
  const entryOf = (section: Section): LogEntry => toEntry(path, text, section);
  if (!isDayFile(path)) return (stamped.length > 0 ? stamped : plainSections(titles, text, findField)).map(entryOf);
  const whole = sourceOf(path);
  const sessions = stamped.filter(({ title }) => title.stamp.count?.word === 'session' || title.stamp.time);
  if (sessions.length > 1) return sessions.map((session) => ({ ...entryOf(session), date: whole.date }));
  return [{ ...whole, part: { heading: whole.id, stamp: stampOf(whole.id), text, line: 1 } }];
}

function toEntry(path: string, text: string, { title, group, end }: Section): LogEntry {
  const body = text.slice(title.offset, end);
  const dateLine = /^\W*date\b.*/im.exec(body.slice(0, dateWithinCharacters))?.[0];
  const date = title.stamp.date ?? dateIn(dateLine ?? '') ?? group?.stamp.date;
  const { count, text: stamp } = title.stamp;
  const id = count?.word === 'session' ? count.value : stamp || title.text.toLowerCase();
  const part = { heading: title.text, stamp: { ...title.stamp, date }, text: body, line: title.line };
  return { path, line: title.line, id, date, part };
}

function stampedSections(titles: Title[], text: string): Section[] {
  const sections: Section[] = [];
  let open: Section | undefined;
  for (const title of titles) {
    const isStart = startsEntry(title, open?.title);
    const isAbove = !!open && title.depth < open.title.depth && open.title.depth <= depths.heading;
    if (open && (isStart || isAbove)) open.end = title.offset;
    if (!isStart) {
      if (isAbove) open = undefined;
      continue;
    }
    const group = [open?.title, open?.group].find((each) => each && each.depth < title.depth);
    // A date above several sessions only groups them.
    if (open && group === open.title && !/\n.*\w/.test(text.slice(group.offset, title.offset))) sections.pop();
    open = { title, group, end: text.length };
    sections.push(open);
  }
  // A stamp in the title of the whole file only says when it was last written.
  return sections.length === 1 && sections[0]?.title.depth === 1 ? [] : sections;
}

function startsEntry({ depth, text, stamp }: Title, open: Title | undefined): boolean {
  if (!stamp.text || datesSomething.test(text)) return false;
  if (!open || depth === open.depth) return true;
  const isSameSession = !!stamp.count && stamp.count.value === open.stamp.count?.value;
  if (depth < open.depth) return !(isSameSession && aboutASession.test(text));
  if (!stamp.leads || isSameSession || aboutASession.test(text) || depth === depths.bare) return false;
  const isAnotherDay = !!stamp.date && stamp.date !== open.stamp.date && !/^\W*date\b/i.test(text);
  return !!stamp.count || (isAnotherDay && (depth !== depths.bold || open.depth === 1));
}

/** Without stamps, the first level that has several titles, unless those are the fields of a single entry. */
function plainSections(titles: Title[], text: string, findField: FieldFinder): Section[] {
  const levels = [2, 3, depths.banner].map((depth) => titles.filter((title) => title.depth === depth));
  const level = levels.find((each) => each.length > 1) ?? [];
  if (level.some((title) => findField(title.text))) return [];
  const blank = stampOf('');
  return level.map((title, index) => ({
    title: { ...title, stamp: blank },
    end: level[index + 1]?.offset ?? text.length,
  }));
}
