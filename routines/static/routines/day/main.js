// The day editor. A button's data-do names one of these commands.

import { Refusal } from "../../holistic/requests.js";
import { allowDragging } from "./dragging.js";
import { addTask, editBlock, editTask, taskSheet } from "./forms.js";
import { showOlder } from "./history.js";
import { allowKeys, neighbourOf } from "./keyboard.js";
import { refuse } from "./messages.js";
import { editable, elementOf, refresh, root, save, state, unchanged } from "./plan.js";
import { plan, replan } from "./planning.js";
import { Sheet } from "./sheet.js";
import { clock, followScrolling, markNow, minuteAt, spanOf, STEP, timeline } from "./timeline.js";

const POLL_MS = 3000;
// A move that was sent as the page reloaded may have arrived after it was drawn.
const FIRST_POLL_MS = 500;

const idOf = (element) => element.closest("[data-id]")?.dataset.id;

function bandAt(minute) {
  const bands = [...root.querySelectorAll(".band")];
  return (bands.find((band) => minute < spanOf(band).end) ?? bands.at(-1))?.dataset.id;
}

const commands = {
  plan,
  older: showOlder,
  task: (button) => editTask(idOf(button), button.closest(".face")),
  block: (button) => editBlock(idOf(button), button),
  replan: (button) => replan({ scope: button.dataset.scope, time_block_id: idOf(button) }),
  restore: (button) => save({ action: "restore", number: button.dataset.number }).catch(refuse),

  undo() {
    // Which change is meant is settled once this page's earlier saves are in.
    let number;
    const edit = () => {
      number ??= state.undo;
      if (!number) throw new Refusal({ detail: "You have no change to undo in this plan." });
      return state.undo >= number && { action: "undo" };
    };
    save(edit, () => state.undo === number).catch(refuse);
  },

  add(opener) {
    if (!state.revision) return;
    const id = idOf(opener);
    if (id) return addTask({ time_block_id: state.parts[id].time_block_id ?? id }, opener);
    const y = Math.max(0, root.querySelector(".day-top").getBoundingClientRect().bottom);
    const inView = timeline() && bandAt(minuteAt((y + innerHeight) / 2));
    addTask({ time_block_id: inView ?? state.blocks[0] }, opener, y);
  },

  tick(button) {
    const id = idOf(button);
    const isDone = () => state.parts[id]?.status === "completed";
    const is_completed = !isDone();
    // If the task is removed meanwhile, the tick still counts, and brings it back.
    const from_revision = is_completed ? state.revision : null;
    const edit = () => is_completed !== isDone() && { action: "task", id, change: { is_completed }, from_revision };
    save(edit, (before) => !state.parts[id] || unchanged(before, id, ["status"])).catch(refuse);
  },

  delete(button) {
    const id = idOf(button) ?? taskSheet.id;
    const { title, status, rating, notes } = state.parts[id] ?? {};
    if ((status || rating || notes) && !confirm(`“${title}” has a check-in. Delete it with the task?`)) return;
    (neighbourOf(elementOf(id), 1) ?? neighbourOf(elementOf(id), -1))?.focus();
    save(() => id in state.parts && { action: "delete", id }, (before) => unchanged(before, id))
      .then(() => taskSheet.dialog.contains(button) && taskSheet.id === id && taskSheet.dialog.close())
      .catch(refuse);
  },
};

function addAtClick(event) {
  const minute = Math.floor(minuteAt(event.clientY) / STEP) * STEP;
  const start_time = clock(minute, { hour: "2-digit", hourCycle: "h23" });
  const time_block_id = bandAt(minute) ?? state.blocks[0];
  addTask({ start_time, time_block_id }, document.getElementById("add"), event.clientY);
}

function click(event) {
  // A grip reaches past its task, so a tap on one is meant for whatever lies under it.
  const under = () => document.elementsFromPoint(event.clientX, event.clientY).find((each) => each.matches(".face"));
  const button = event.target.matches(".grip") ? under() : event.target.closest("[data-do]");
  if (button) commands[button.dataset.do](button);
  else if (event.target.matches(".lanes")) {
    if (root.querySelector(".sheet[open]")) Sheet.clear();
    else if (editable) addAtClick(event);
  }
}

async function poll() {
  // A failed poll is not worth a message: the next one, or a save, will tell.
  if (!document.hidden) await refresh().catch(() => {});
  markNow();
  setTimeout(poll, POLL_MS);
}

root.addEventListener("click", click);
followScrolling();
if (editable) {
  allowDragging();
  allowKeys(commands);
}
// On a narrow screen the panels lie above the timeline, so they start folded.
if (matchMedia("(max-width: 1000px)").matches) document.getElementById("why").open = location.hash === "#warnings";
root.dispatchEvent(new Event("drawn"));
setTimeout(poll, FIRST_POLL_MS);
