const showLine = /^[\s>*`-]*SHOW\b:?[ \t]+(.+)$/gm;
/** A sentence in which a model wishes for code. */
const wish =
  /\b(need|like|want|have) to (see|read|look at|inspect)\b|\b(show|give|send) me\b|\b(please|you) (show|provide|share|paste)\b|\bI need the\b/i;
/** A call of a tool that an agent would have, and the argument that says what to read. */
const readingTool =
  /(?:"(?:name|tool)"\s*:\s*"|<(?:function=|invoke name="))\w*(read|view|open|show|get|find|search|grep)/i;
const toolArgument =
  /(?:\b(?:\w*path|\w*file(?:_?name)?|symbol|query|pattern)\\?"\s*:\s*\\?"|<parameter(?:=| name=")(?:\w*path|file|symbol|query|pattern)"?>\s*)(?:(?:def|class|function|func|fn) )?([^"\\<\s]+)/gi;
const name = /^[\p{L}\d_$#@./\\:-]{1,200}$/u;
/** A model may say what kind of thing it means. */
const kind = /^(the|function|method|class|constant|file|definition|of|and|name)$/i;

/** The definitions and files that a reply asks to see: as it was told to, by a tool's call, or, with no code, in words. */
export function namesAskedFor(reply: string): string[] {
  const told = [...reply.matchAll(showLine)].flatMap(([, list = '']) => namesListed(list));
  const called = readingTool.test(reply) ? [...reply.matchAll(toolArgument)].map(([, value = '']) => value) : [];
  const wishes = reply.includes('```') ? [] : reply.split(/(?<=[.?!])\s+/).filter((sentence) => wish.test(sentence));
  const quoted = wishes.flatMap(
    (sentence) => sentence.match(/(?<=`)[^`\s]+(?=`)|\b[\w/-]+\.[a-z]{2,4}\b|\b\w+(_\w|[a-z][A-Z])\w*/g) ?? [],
  );
  const all = [told, called, quoted].find(({ length }) => length > 0) ?? [];
  return [...new Set(all.map((one) => one.replace(/\(.*|[.:]+$/g, '')))].filter((one) => name.test(one));
}

/** The first name of each item of a list. Words after it give a reason, or its file. */
function namesListed(list: string): string[] {
  return list
    .replace(/\(.*?\)/g, '')
    .split(/,| and /)
    .flatMap((item) => item.split(/[\s`*"']+/).find((word) => word && !kind.test(word)) ?? []);
}
