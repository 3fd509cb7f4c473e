// Three ways to take a task to another day: drag it, use the arrow keys, or fill in a form.

import { refuse, say } from "./messages.js";

const CLICK_SLOP_PX = 6;
const STEPS = { ArrowLeft: "previousElementSibling", ArrowRight: "nextElementSibling" };

/** The `entry` on its way, and the `day` that it would go to. */
let held = null;
let send;

export const isMoving = () => held !== null;

const dayOf = (element) => element?.closest(".weekday");
const titleOf = (entry) => entry.querySelector(".title").textContent;

function aim(entry, day) {
  held?.day?.classList.remove("target");
  held = { entry, day };
  entry.classList.add("moving");
  if (day !== dayOf(entry)) day?.classList.add("target");
}

function letGo(isDropped) {
  if (!held) return;
  const { entry, day } = held;
  held = null;
  day?.classList.remove("target");
  entry.classList.remove("moving");
  entry.style.translate = "";
  if (isDropped && day && day !== dayOf(entry)) send({ id: entry.dataset.id, date: day.dataset.date }).catch(refuse);
}

/** A drag ends with a click, which should open nothing. */
function ignoreClick() {
  const stop = (event) => {
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", stop, { capture: true });
  setTimeout(() => removeEventListener("click", stop, { capture: true }));
}

function press(down) {
  const entry = down.target.closest(".entry");
  if (!entry || down.button !== 0) return;
  const over = new AbortController();
  const listen = (type, then) => addEventListener(type, then, { signal: over.signal });
  const end = (isDropped) => {
    over.abort();
    if (held) ignoreClick();
    letGo(isDropped);
  };
  listen("pointermove", (event) => {
    const [x, y] = [event.pageX - down.pageX, event.pageY - down.pageY];
    if (!entry.isConnected || (!held && Math.hypot(x, y) < CLICK_SLOP_PX)) return;
    entry.style.translate = `${x}px ${y}px`;
    aim(entry, document.elementsFromPoint(event.clientX, event.clientY).find((each) => each.matches(".weekday")));
  });
  listen("pointerup", () => end(true));
  listen("pointercancel", () => end(false));
  listen("keydown", (event) => event.key === "Escape" && end(false));
}

function key(event, openForm) {
  const entry = event.target.closest(".entry");
  if (!entry || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key in STEPS) {
    const from = held?.day ?? dayOf(entry);
    aim(entry, from[STEPS[event.key]] ?? from);
    say(`Press Enter to move “${titleOf(entry)}” to ${held.day.dataset.name}, or Esc to leave it.`);
  } else if (held && ["Enter", "Escape"].includes(event.key)) {
    say("");
    letGo(event.key === "Enter");
  } else if (event.key.toLowerCase() === "m") openForm(entry);
  else return;
  event.preventDefault();
}

/** The form lies outside the days, so drawing them again leaves what was typed. */
function moveForm() {
  const dialog = document.getElementById("move-sheet");
  const form = dialog.querySelector("form");
  const refusal = form.querySelector("[role=alert]");
  let id;
  form.addEventListener("reset", () => dialog.close());
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const { date, start_time } = form.elements;
    if (!date.value) return refusal.replaceChildren("Choose a day.");
    try {
      await send({ id, date: date.value, start_time: start_time.value || null });
      form.reset();
      document.getElementById(`entry-${id}`)?.focus();
    } catch (error) {
      if (!error.problem) throw error;
      refusal.textContent = Object.values(error.problem.errors ?? {}).flat().join(" ") || error.problem.detail;
    }
  });
  return (entry) => {
    letGo(false);
    id = entry.dataset.id;
    const next = new Date(dayOf(entry).dataset.date);
    next.setUTCDate(next.getUTCDate() + 1);
    form.elements.date.valueAsDate = next;
    form.elements.start_time.value = refusal.textContent = "";
    form.querySelector("h2").textContent = `Move “${titleOf(entry)}”`;
    dialog.showModal();
  };
}

/** `move({id, date, start_time})` saves a move, and rejects if it is refused. */
export function allowMoves(days, move) {
  send = move;
  const openForm = moveForm();
  days.addEventListener("pointerdown", press);
  days.addEventListener("keydown", (event) => key(event, openForm));
  days.addEventListener("focusout", (event) => held?.entry.contains(event.target) && letGo(false));
  days.addEventListener("click", (event) => event.target.closest(".mover") && openForm(event.target.closest(".entry")));
}
