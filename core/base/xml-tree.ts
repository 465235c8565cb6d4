import { SaxesParser } from "saxes";
import { DEEPEST_XML, PastLimit } from "./limits";

export class Element {
  text = "";
  readonly children: Element[] = [];

  constructor(readonly name: string) {}

  /** The first element down a path of names. */
  child(...path: string[]): Element | undefined {
    return path.reduce<Element | undefined>((parent, name) => parent?.children.find((one) => one.name === name), this);
  }

  value(...path: string[]): string | undefined {
    return this.child(...path)?.text.trim() || undefined;
  }

  all(name: string): Element[] {
    return this.children.filter((one) => one.name === name);
  }
}

/** A record that was cut short or edited by hand still says what it says. */
class LenientParser extends SaxesParser<{ position: false }> {
  override fail(): this {
    return this;
  }
}

/** Reads as much of one element as is there. Entities of a document's own are never expanded. */
export function readElement(xml: string): Element {
  const root = new Element("");
  const open = [root];
  const parser = new LenientParser({ position: false });
  const addText = (text: string): void => void (open.at(-1)!.text += text);
  parser.on("opentag", ({ name }) => {
    if (open.length > DEEPEST_XML) throw new PastLimit(`its XML is nested more than ${DEEPEST_XML} deep`);
    const element = new Element(name);
    open.at(-1)?.children.push(element);
    open.push(element);
  });
  parser.on("closetag", () => void (open.length > 1 && open.pop()));
  parser.on("text", addText);
  parser.on("cdata", addText);
  parser.write(xml);
  return root.children[0] ?? root;
}
