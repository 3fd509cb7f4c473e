// A task or a block's edge on its way to a new time, by pointer or by keyboard.

import { refuse } from "./messages.js";
import { elementOf, hold, root, save, unchanged } from "./plan.js";
import { clock, instant, place, spanOf, STEP, total } from "./timeline.js";

// How far one move can take an edge past the ends of the day.
const OVERHANG_MINUTES = 120;

const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

export class Move {
  constructor(element) {
    this.element = element;
    this.isEdge = element.matches(".edge");
    this.from = this.span = spanOf(element);
    this.release = hold();
    element.classList.add("moving");
  }

  /** Shifts the "start", the "end" or the "whole" of `base` by some minutes, onto the grid. */
  shift(grip, minutes, base = this.span) {
    const snap = (minute) => Math.round((minute + minutes) / STEP) * STEP;
    let { start, end } = base;
    if (this.isEdge) {
      start = end = clamp(snap(start), -OVERHANG_MINUTES, total() + OVERHANG_MINUTES);
    } else if (grip === "whole") {
      start = clamp(snap(start), 0, total() - (base.end - base.start));
      end = start + (base.end - base.start);
    } else if (grip === "start") {
      start = clamp(snap(start), 0, end - STEP);
    } else {
      end = clamp(snap(end), start + STEP, total());
    }
    this.span = { start, end };
    this.#preview();
  }

  /** Only a hint for the person moving it: the server decides. */
  get clashes() {
    if (this.isEdge) return false;
    const { start, end } = this.span;
    const hits = (span, other) => other.start < span.end && span.start < other.end;
    // A task that lies inside an event, such as lunch at work, may move within it.
    const others = [...root.querySelectorAll(".lanes > li:not(.moving)")].map(spanOf).filter((other) => !hits(this.from, other));
    const bands = [...root.querySelectorAll(".band")].map(spanOf);
    return (
      others.some((other) => hits(this.span, other)) ||
      bands.some((band) => [band.start, band.end].some((edge) => start < edge && edge < end))
    );
  }

  #preview() {
    const { start, end } = this.span;
    place(this.element, this.span);
    this.element.classList.toggle("clashing", this.clashes);
    const label = this.isEdge ? clock(start) : `${clock(start)} – ${clock(end)}`;
    this.element.querySelector(".when").textContent = label;
    const { before, after } = this.element.dataset;
    if (before) place(elementOf(before), { ...spanOf(elementOf(before)), end: start });
    if (after) place(elementOf(after), { ...spanOf(elementOf(after)), start });
  }

  #edit() {
    const { id, before, after } = this.element.dataset;
    const [starts_at, ends_at] = [instant(this.span.start), instant(this.span.end)];
    if (id) return { action: "task", id, change: { starts_at, ends_at } };
    return { action: "block", id: after || before, change: after ? { starts_at } : { ends_at } };
  }

  finish() {
    this.element.classList.remove("moving");
    if (this.span.start !== this.from.start || this.span.end !== this.from.end) {
      const edit = this.#edit();
      const times = ["start_time", "end_time", "minutes"];
      save(edit, (before) => unchanged(before, edit.id, times)).catch(refuse);
    }
    this.release();
  }

  cancel() {
    this.span = this.from;
    this.finish();
  }
}
