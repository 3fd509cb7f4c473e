// The day editor. A button's data-do names one of these commands.

import { allowDragging } from "./dragging.js";
import { addTask, editBlock, editTask, taskSheet } from "./forms.js";
import { showOlder } from "./history.js";
import { allowKeys, neighbourOf } from "./keyboard.js";
import { refuse, say } from "./messages.js";
import { editable, elementOf, refresh, root, save, state, unchanged } from "./plan.js";
import { plan, replan } from "./planning.js";
import { Sheet } from "./sheet.js";
import { clock, followScrolling, markNow, minuteAt, spanOf, STEP, timeline } from "./timeline.js";

const POLL_MS = 3000;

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
  undo: () => (state.can_undo ? save({ action: "undo" }).catch(refuse) : say("There is nothing to undo.")),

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
    const change = { is_completed: state.parts[id].status !== "completed" };
    save({ action: "task", id, change }, (before) => unchanged(before, id, ["status"])).catch(refuse);
  },

  delete(button) {
    const id = idOf(button) ?? taskSheet.id;
    if (id === taskSheet.id) taskSheet.close();
    (neighbourOf(elementOf(id), 1) ?? neighbourOf(elementOf(id), -1))?.focus();
    save({ action: "delete", id }, (before) => unchanged(before, id)).catch(refuse);
  },
};

function addAtClick(event) {
  const minute = Math.floor(minuteAt(event.clientY) / STEP) * STEP;
  const start_time = clock(minute, { hour: "2-digit", hourCycle: "h23" });
  const time_block_id = bandAt(minute) ?? state.blocks[0];
  addTask({ start_time, time_block_id }, document.getElementById("add"), event.clientY);
}

function click(event) {
  const button = event.target.closest("[data-do]");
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
root.addEventListener("drawn", () => {
  document.getElementById("undo")?.setAttribute("aria-disabled", !state.can_undo);
});
followScrolling();
if (editable) {
  allowDragging();
  allowKeys(commands);
}
// On a narrow screen the panels lie above the timeline, so they start folded.
if (matchMedia("(max-width: 1000px)").matches) document.getElementById("why").open = false;
root.dispatchEvent(new Event("drawn"));
setTimeout(poll, POLL_MS);
