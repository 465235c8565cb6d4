// Keeps a quick hand's input off what it was not meant for. instrumentation-client.ts sets these up for every page.

/** An event on the window: a link, a filter or a key has asked for another page, which is not there yet. */
export const NAVIGATION = "raceboard-navigation";

/** The second click of a double click would press a button twice, or hit whatever the first put under the pointer. */
export function dropSecondClicks(): void {
  let first: EventTarget | null;
  function judge(click: MouseEvent): void {
    if (click.detail <= 1) first = click.target;
    else if (click.target !== first || (first as Element).closest("button")) {
      click.preventDefault();
      click.stopPropagation();
    }
  }
  window.addEventListener("click", judge, { capture: true });
}
