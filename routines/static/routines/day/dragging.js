// Moving and resizing with a mouse, a pen or a finger.

import { Move } from "./moves.js";
import { root } from "./plan.js";
import { minuteAt } from "./timeline.js";

const CLICK_SLOP_PX = 4;
const SCROLL_ZONE_PX = 40;
const SCROLL_STEP_PX = 10;

/** A drag ends with a click, which should open nothing. */
function ignoreClick() {
  const stop = (event) => event.stopPropagation();
  addEventListener("click", stop, { capture: true });
  setTimeout(() => removeEventListener("click", stop, { capture: true }));
}

function press(down) {
  const element = down.target.closest(".lanes .task, .edge");
  if (!element || down.button !== 0 || down.target.closest(".tick")) return;
  const grip = down.target.dataset.grip ?? "whole";
  const grabbed = minuteAt(down.clientY);
  const over = new AbortController();
  const listen = (type, then) => addEventListener(type, then, { signal: over.signal });
  let move, y;

  const follow = () => move.shift(grip, minuteAt(y) - grabbed, move.from);

  function scrollAtEdges() {
    if (over.signal.aborted) return;
    const top = Math.max(0, root.querySelector(".day-top").getBoundingClientRect().bottom);
    if (y < Math.min(top + SCROLL_ZONE_PX, down.clientY)) scrollBy(0, -SCROLL_STEP_PX);
    if (y > Math.max(innerHeight - SCROLL_ZONE_PX, down.clientY)) scrollBy(0, SCROLL_STEP_PX);
    requestAnimationFrame(scrollAtEdges);
  }

  listen("pointermove", (event) => {
    y = event.clientY;
    if (!move && element.isConnected && Math.abs(y - down.clientY) > CLICK_SLOP_PX) {
      move = new Move(element);
      element.setPointerCapture(down.pointerId);
      scrollAtEdges();
    }
    if (move) follow();
  });
  listen("scroll", () => move && follow());

  const end = (how) => {
    over.abort();
    if (move && how === "finish") ignoreClick();
    move?.[how]();
  };
  listen("pointerup", () => end("finish"));
  listen("pointercancel", () => end("cancel"));
  listen("keydown", (event) => event.key === "Escape" && end("cancel"));
}

export function allowDragging() {
  root.addEventListener("pointerdown", press);
}
