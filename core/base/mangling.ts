/**
 * Reads the qualified name out of an Itanium-mangled symbol, skipping template and call arguments.
 * The board has no C++ demangler, and identity needs no more than the name.
 */

const OPERATORS = new Map(
  (
    "cl:() ix:[] pl:+ mi:- ml:* de:* dv:/ rm:% an:& ad:& or:| eo:^ aS:= pL:+= mI:-= mL:*= dV:/= rM:%= aN:&= oR:|= " +
    "eO:^= ls:<< rs:>> lS:<<= rS:>>= eq:== ne:!= lt:< gt:> le:<= ge:>= nt:! aa:&& oo:|| pp:++ mm:-- pt:-> co:~ " +
    "ng:- ps:+ nw:new na:new[] dl:delete da:delete[]"
  )
    .split(" ")
    .map((entry) => [entry.slice(0, 2), entry.slice(3)]),
);

/** Tokens of a type that hold digits or capitals which start no name and open no group. */
const OPAQUE = /L[a-z]n?[0-9a-f]*E|[ST][0-9A-Z]{0,3}_|A\d+_|D[vF]\d+_|D[a-su-zA-SU-Z]|fp\d*_/y;
/** A literal of a named type ends with its value, which would otherwise read as a name's length. */
const LITERAL_VALUE = /n?\d{1,40}(?=E)/y;
const SCOPES = ":";
const OPENERS = `INXLFJZ${SCOPES}`;

class Cursor {
  at = 2;
  constructor(private readonly text: string) {}

  get done(): boolean {
    return this.at >= this.text.length;
  }

  take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.text)?.[0];
    this.at += found?.length ?? 0;
    return found;
  }

  /** A length and that many characters. */
  takeName(): string | undefined {
    const length = this.take(/\d{1,6}/y);
    return length && this.text.slice(this.at, (this.at += Number(length)));
  }

  /** Moves past the `E` that closes the group that the cursor is in. */
  leaveGroup(): void {
    const open = ["I"];
    let hasLiteralType = false;
    while (open.length > 0 && !this.done) {
      const isValue = hasLiteralType && open.at(-1) === "L" && this.take(LITERAL_VALUE);
      hasLiteralType = true;
      if (isValue || this.take(OPAQUE) || this.takeName()) continue;
      const letter = this.take(/D[tT]/y) ? "X" : this.take(/sr(?=\d)/y) ? SCOPES : this.text.charAt(this.at++);
      if (letter === "E") this.closeGroup(open);
      else if (OPENERS.includes(letter)) open.push(letter);
      hasLiteralType = letter !== "L";
    }
  }

  /** Clang ends the scopes of `Trait<T>::value` with an `E` before the name, and gcc with none. */
  private closeGroup(open: string[]): void {
    const beforeName = /\d/.test(this.text.charAt(this.at));
    while (open.pop() === SCOPES && !beforeName);
  }
}

/** One part of a name: "" for something that adds none, undefined for something not understood. */
function takePart(cursor: Cursor): string | undefined {
  if (cursor.take(/I|Ul/y)) {
    cursor.leaveGroup();
    cursor.take(/\d*_/y);
    return "";
  }
  if (cursor.take(/B/y)) return cursor.takeName() && "";
  if (cursor.take(/S[tabsiod]/y)) return "std";
  if (cursor.take(/[LKVROM]|S[0-9A-Z]{0,8}_|Ut\d*_/y)) return "";
  const name = cursor.takeName();
  if (name) return name;
  const operator = OPERATORS.get(cursor.take(/[a-z][a-zA-Z]/y) ?? "");
  return operator && `operator${/^\w/.test(operator) ? " " : ""}${operator}`;
}

function takeParts(cursor: Cursor): string[] {
  const nested = cursor.take(/N/y);
  const parts: string[] = [];
  // A constructor or destructor is named after its class, and is no class itself.
  let enclosing = "";
  while (!cursor.done && !(nested && cursor.take(/E/y))) {
    const special = cursor.take(/C[1-5]|D[0-5]/y);
    const part: string | undefined = special ? (special.startsWith("D") ? "~" : "") + enclosing : takePart(cursor);
    if (part === undefined) break;
    if (part) enclosing = special ? "" : part;
    if (part) parts.push(part);
    if (!nested && part && part !== "std") break;
  }
  return parts;
}

/** `_ZN3cub5BlockIiE6ReduceEv` gives `cub`, `Block`, `Reduce`. Null if the symbol is not mangled. */
export function mangledNameParts(symbol: string): string[] | null {
  if (!symbol.startsWith("_Z")) return null;
  const cursor = new Cursor(symbol);
  const names: string[][] = [];
  // A local entity, such as a lambda, follows the whole encoding of each function around it.
  for (let scopes = cursor.take(/Z*/y)?.length ?? 0; scopes > 0 && !cursor.done; scopes--) {
    names.push(takeParts(cursor));
    cursor.leaveGroup();
  }
  const all = [...names, takeParts(cursor)].flat();
  return all.length > 0 ? all : null;
}
