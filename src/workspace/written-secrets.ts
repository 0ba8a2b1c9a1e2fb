import { maskOf, type Mask } from './mask.js';
import { isCredential, knownTokensIn, type Secret } from './secret-values.js';
import { kindOfFile, settingsIn } from './settings-files.js';

/** In a program, `token = "name"` is no key, and neither is a sentence or a pattern. */
const keyLike = /^(?=.*\d)(?=.*[a-z])(?!.*\[.*\w-\w.*\])[^\s\\]{8,}$/i;
const privateKey = /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----[^]*?(?:-----END|$)/g;
const lineOfKey = /(?<!\\)[A-Za-z\d+/]{16,}/g;

/** The credentials that stand in the project's own files, as far as those were read. No prompt quotes any other file. */
export class WrittenSecrets {
  private readonly known = new Set<string>();
  /** Most runs never ask a model, so a file is searched only once one does. */
  private readonly waiting = new Map<string, string>();
  private readonly secrets: Secret[] = [];
  private own = maskOf([]);

  note(file: string, text: string): void {
    if (!this.known.has(file)) this.waiting.set(file, text);
    this.known.add(file);
  }

  /** Hides these too, and those that are noted later. */
  besides(mask: Mask): Mask {
    return (text) => {
      const found = [...this.waiting].flatMap(([file, whole]) => credentialsIn(file, whole));
      this.waiting.clear();
      this.secrets.push(...found);
      if (found.length > 0) this.own = maskOf(this.secrets);
      return this.own(mask(text));
    };
  }
}

function credentialsIn(file: string, text: string): Secret[] {
  const kind = kindOfFile(file);
  const isSettings = kind === 'env' || kind === 'data';
  const named = settingsIn(file, text).filter(
    (one) => kind === 'keys' || (isCredential(one) && (isSettings ? !/\s/.test(one.value) : keyLike.test(one.value))),
  );
  const tokens = knownTokensIn(text).map((value) => ({ name: 'token', value }));
  const keyLines = (text.match(privateKey) ?? []).flatMap((key) => key.match(lineOfKey) ?? []);
  const all = [...named, ...tokens, ...keyLines.map((value) => ({ name: 'private_key', value }))];
  // A prompt quotes such a value whole. To hide its pieces too would blot out code wherever a name misleads.
  return all.map((one) => ({ ...one, isCredential: false }));
}
