/** What XML 1.0 cannot hold, even as a reference. */
const ILLEGAL = /[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;
const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

export const XML_DECLARATION = '<?xml version="1.0" encoding="utf-8"?>';

/** Text for an element, or for an attribute in double quotes. */
export function escapeXml(text: string): string {
  return text.replace(ILLEGAL, "\ufffd").replace(/[&<>"]/g, (character) => ENTITIES[character] ?? character);
}

export function xmlComment(text: string): string {
  return `<!-- ${text.replace(ILLEGAL, "\ufffd").replace(/-(?=-)/g, "- ")} -->`;
}
