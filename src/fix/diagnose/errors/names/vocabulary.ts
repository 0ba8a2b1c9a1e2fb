import type { Family } from './source.js';

type Words = Partial<Record<Family, readonly string[]>>;

const words = (text: string): string[] => text.trim().split(/\s+/);
const ownNames = (holders: object[]): string[] => [
  ...new Set(holders.flatMap((one) => Object.getOwnPropertyNames(one))),
];

/** The names that need no import. */
export const builtIns: Words = {
  python: words(`abs all any bin bool bytearray bytes callable chr classmethod complex delattr dict dir divmod enumerate
    filter float format frozenset getattr hasattr hash hex id input int isinstance issubclass iter len list map max min
    next object oct open ord pow print property range repr reversed round set setattr slice sorted staticmethod str sum
    super tuple type vars zip True False None NotImplemented Exception AssertionError AttributeError FileNotFoundError
    ImportError IndexError KeyError LookupError NotImplementedError OSError OverflowError RuntimeError StopIteration
    TypeError ValueError ZeroDivisionError DeprecationWarning`),
  javascript: [
    ...ownNames([globalThis]).filter((name) => /^[A-Z]|[a-z][A-Z]/.test(name)),
    ...words('console process require module exports fetch this true false null undefined'),
  ],
  go: words(
    'append cap clear close copy delete len make max min new panic recover nil true false bool byte error float64 int int64 rune string',
  ),
  rust: words('Some None Ok Err Option Result String Vec Box self Self true false'),
};

/** The members of the types that every program uses. */
export const builtInMembers: Words = {
  python: words(`add append capitalize casefold center clear close copy count decode difference discard encode endswith
    extend find findall format fromkeys get group groups index insert intersection isalnum isalpha isdigit islower
    isspace issubset isupper items join keys ljust lower lstrip match partition pop popitem popleft read readline
    readlines remove removeprefix removesuffix replace reverse rfind rjust rpartition rsplit rstrip search setdefault sort
    split splitlines startswith strftime strip sub title total_seconds union update upper values write zfill
    __init__ __new__ __repr__ __str__ __eq__ __ne__ __lt__ __le__ __gt__ __ge__ __hash__ __bool__ __len__ __iter__ __next__
    __call__ __get__ __set__ __getattr__ __setattr__ __getitem__ __setitem__ __delitem__ __contains__ __enter__ __exit__
    __name__ __class__ __dict__ __doc__`),
  javascript: [
    ...ownNames(
      [Array, String, Object, Number, Map, Set, Promise, RegExp, Date, Error, Function].flatMap((type) => [
        type,
        type.prototype,
      ]),
    ),
    ...ownNames([Math, JSON]),
  ],
  go: words('Error String Len Write WriteString WriteByte WriteRune Close Lock Unlock'),
  rust: words(
    'len push pop iter into_iter insert remove get contains contains_key is_empty clone to_string unwrap map collect new next',
  ),
};

/** The keywords of Python's own functions. */
export const builtInKeywords = words(
  'key reverse default start sep end file encoding maxsplit flags indent fillvalue maxlen strict',
);

/** Each line holds what languages call one method. Those that a language has are offered for the others. */
const synonyms = [
  'append push add insert Add',
  'extend update concat',
  'includes contains has contains_key include',
  'strip trim',
  'lstrip trimStart',
  'rstrip trimEnd',
  'upper toUpperCase toUpper uppercase',
  'lower toLowerCase toLower lowercase',
  'index find indexOf',
  'items entries iteritems',
  'remove discard delete',
  'length size len count Len',
  'set put',
  'every all',
  'some any',
  'flat flatten',
  'forEach each',
  'popleft shift',
  'toString to_string String',
].map(words);

/** Each line holds what languages call one thing that needs no import. */
const constants = ['None null nil undefined', 'self this', 'str string String', 'len length', 'range xrange'].map(
  words,
);

export function synonymsOf(name: string, isMember: boolean, family: Family): string[] {
  const own = (isMember ? builtInMembers : builtIns)[family] ?? [];
  const rows = (isMember ? synonyms : constants).filter((row) => row.includes(name));
  return rows.flat().filter((word) => word !== name && (own.includes(word) || word === 'self'));
}

/** Methods elsewhere that are no methods here. `$0` is the owner and `$1` the arguments. */
export const idioms: Partial<Record<Family, [names: RegExp, code: string][]>> = {
  python: [
    [/^(length|len|size)$/, 'len($0)'],
    [/^(contains|includes|has|has_key)$/, '$1 in $0'],
    [/^join$/, '$1.join($0)'],
    [/^(toString|to_string)$/, 'str($0)'],
    [/^(sorted|reversed|sum|min|max|abs)$/, '$name($0)'],
  ],
  javascript: [
    [/^(length|len|size|count)$/, '$0.length'],
    [/^(length|len|size|count)$/, '$0.size'],
    [/^(keys|values|entries)$/, 'Object.$name($0)'],
    [/^items$/, 'Object.entries($0)'],
    [/^join$/, '$1.join($0)'],
  ],
  go: [[/^(length|len|size)$/i, 'len($0)']],
};
