export interface PathMention {
  path: string;
  start: number;
  end: number;
}

const extensions =
  'md|mdx|mdc|rst|txt|py|pyi|ipynb|[cm]?[jt]sx?|vue|svelte|rs|go|mod|sum|java|kts?|scala|rb|php|cs|csproj|fs|swift|c|h|cc|cpp|hpp|m|lua|pl|r|exs?|erl|hs|dart|zig|sh|bash|zsh|bats?|astro|prisma|tmpl|j2|cmd|ps[dm]?1|sql|proto|graphql|tf|nix|jsonc?|jsonl|ya?ml|toml|ini|cfg|conf|xml|lock|gradle|properties|csv|tsv|html?|s?css|less|svg|png|jpe?g|gif|pdf|tex|service|snap';
const fileName = new RegExp(`[\\w\\])\\u00c0-\\uffff]\\.(${extensions})$`, 'i');
const specialName =
  /(^|\/)(Makefile|Dockerfile(\.[a-z][\w-]*)?|\.env\.(example|sample|template)|Justfile|Gemfile|LICENSE|CODEOWNERS|\.(git(ignore|attributes|modules)|editorconfig|\w+rc|\w+ignore))$/;
const productName =
  /^(node|next|nuxt|vue|react|three|d3|chart|express|ember|angular|nest|alpine|p5|highlight|moment|pdf|video|day|llama|whisper)\.(js|cpp)$/i;
const linkCodeOrWord = /\[[^\]]{0,300}\]\(<?([^)>]{1,400})>?\)|`([^`]+)`|["'“‘]?([^\s`,;()[\]"'“”‘’|]+)["'”’]?/g;
/** A glob, a URL, a command line or a template. */
const noPlainPath = /[*?<>{}$=|]|:\/\/|\.\.\.|…|\s-\w|^[@-]|YYYY|NNN|XXX/;

/** The files that a sentence names: in code marks, as a link's target, or bare. */
export function pathsIn(text: string): PathMention[] {
  const mentions: PathMention[] = [];
  for (const match of text.matchAll(linkCodeOrWord)) {
    const [whole, link, code, word] = match;
    const bare = word?.replace(/[.:!?*]+$/, '');
    const name = link ? decodeLink(link) : (code ?? bare?.replace(/^\*(?=\w)/, '') ?? '');
    const path = name
      .replace(/(:\d+([-:]\d+)?|#[\w-]+|::[\w:]+)$/, '')
      .replaceAll('\\', '/')
      .replace(/^\.\//, '');
    const hasSpace = /\s/.test(path) && !/^[^\s/]+\/[^=]*$/.test(path);
    if (hasSpace || noPlainPath.test(path) || productName.test(path)) continue;
    if (fileName.test(path) || specialName.test(path) || (code && /^[\w./-]+\/[\w-]+\.[a-z]\w{0,7}$/i.test(path))) {
      const trailing = word && bare && whole.endsWith(word) ? word.length - bare.length : 0;
      mentions.push({ path, start: match.index, end: match.index + whole.length - trailing });
    }
  }
  return mentions;
}

/** Authors shorten paths, and mind letter case no more than some file systems do. */
export function isNamedBy(claimed: string, file: string): boolean {
  const tail = file.slice(-claimed.length - 1);
  const isWhole = tail.length === claimed.length || tail.startsWith('/');
  return isWhole && tail.slice(-claimed.length).toLowerCase() === claimed.toLowerCase();
}

export function isSourceFile(path: string): boolean {
  return /\.(py|[cm]?[jt]sx?|rs|go|java|kt|rb|php|cs|swift|c|h|cc|cpp|sh|psm?1)$/i.test(path);
}

function decodeLink(target: string): string {
  try {
    return decodeURI(target);
  } catch {
    return target;
  }
}
