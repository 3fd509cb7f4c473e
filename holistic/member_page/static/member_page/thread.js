// What the two conversations share: a list of messages, and a box to write in.

import { list } from "./api.js";
import { draw, h, loader, once, onSubmit } from "./ui.js";

export function bubble(isMine, text, ...below) {
  return h(isMine ? "li.mine" : "li.theirs", h("p.bubble", text), below);
}

/** Runs `change`, and follows it to the end unless the member has scrolled up to read. */
export function following(element, change) {
  const wasAtEnd = scrollY + innerHeight > document.body.scrollHeight - 120;
  change();
  if (wasAtEnd && element.offsetParent) scrollTo(0, document.body.scrollHeight);
}

/** A loader for the list at `path`, which is newest first. `onDrawn` gets its rows. */
export function thread(element, path, drawRow, onDrawn) {
  let pages = 1;
  const earlier = () =>
    once(element.id, async () => {
      const fromEnd = document.body.scrollHeight - scrollY;
      pages += 1;
      await load();
      scrollTo(0, document.body.scrollHeight - fromEnd);
    });
  const load = loader(
    () => list(path, pages),
    ({ rows, hasMore }) => {
      const button = h("button.quiet", { onclick: earlier }, "Earlier messages");
      const more = hasMore && h("li.earlier", button);
      following(element, () => draw(element, more, rows.map(drawRow).reverse()));
      return onDrawn(rows);
    },
  );
  return load;
}

/** `send(text, taken)` calls `taken` once the server has the text. Until then the box keeps it. */
export function composer(form, send) {
  const box = form.querySelector("textarea");
  onSubmit(form, async () => {
    const typed = box.value;
    if (!typed.trim()) return;
    await send(typed.trim(), () => {
      box.value = box.value.replace(typed, "");
      scrollTo(0, document.body.scrollHeight);
    });
  });
  // On a touch screen, Enter is the only way to a new line.
  box.onkeydown = (event) => {
    const sends = event.key === "Enter" && !event.shiftKey && !event.isComposing;
    if (!sends || matchMedia("(pointer: coarse)").matches) return;
    event.preventDefault();
    form.requestSubmit();
  };
}
