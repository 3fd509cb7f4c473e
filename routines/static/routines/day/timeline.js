// Between places on the timeline, minutes from its origin, and instants.

import { root, state } from "./plan.js";

export const STEP = 5;
const MINUTE_MS = 60_000;

export const timeline = () => root.querySelector(".timeline");
export const read = (element, name) => Number(element.style.getPropertyValue(`--${name}`));
export const total = () => read(timeline(), "total");
export const instant = (minute) => new Date(Date.parse(state.origin) + minute * MINUTE_MS);

export function spanOf(element) {
  const start = read(element, "from");
  return { start, end: start + read(element, "length") };
}

export function place(element, { start, end }) {
  element.style.setProperty("--from", start);
  element.style.setProperty("--length", end - start);
}

export function minuteAt(clientY) {
  const box = timeline().getBoundingClientRect();
  return ((clientY - box.top) / box.height) * total();
}

/** On the member's clock, whatever zone the browser is in. */
export function clock(minute, options = { hour: "numeric" }) {
  const format = { minute: "2-digit", timeZone: state.timezone, ...options };
  return instant(minute).toLocaleTimeString("en-US", format);
}

export function markNow() {
  const minute = (Date.now() - Date.parse(state.origin)) / MINUTE_MS;
  for (const mark of root.querySelectorAll(".now")) {
    mark.style.setProperty("--from", minute);
    mark.hidden = minute < 0 || minute > total();
  }
}

/** Underlines, in the overview, the hours that are on screen. */
function markInView() {
  const mark = root.querySelector(".in-view");
  if (!mark) return;
  const within = (y) => Math.max(0, Math.min(total(), minuteAt(y)));
  const top = root.querySelector(".day-top").getBoundingClientRect().bottom;
  place(mark, { start: within(top), end: within(innerHeight) });
}

function scrollToClick(event) {
  const overview = event.target.closest(".glance")?.getBoundingClientRect();
  if (!overview) return;
  const box = timeline().getBoundingClientRect();
  const y = box.top + (box.height * (event.clientX - overview.left)) / overview.width;
  scrollBy({ top: y - innerHeight / 2, behavior: "smooth" });
}

export function followScrolling() {
  addEventListener("scroll", markInView, { passive: true });
  root.addEventListener("drawn", markInView);
  root.addEventListener("drawn", markNow);
  root.addEventListener("click", scrollToClick);
}
