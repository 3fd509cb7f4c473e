// The task form, with the catalogue, and the block form.

import { get } from "../../holistic/requests.js";
import { refuse } from "./messages.js";
import { root, state, url } from "./plan.js";
import { Sheet } from "./sheet.js";

const NEW_TASK = { minutes: "15", task_type: "wellness", priority: "medium" };
const CHECK_IN = ["status", "rating", "notes"];

const blockSheet = new Sheet(document.getElementById("block-sheet"), (change) => {
  return { action: "block", id: blockSheet.id, change };
});
export const taskSheet = new Sheet(document.getElementById("task-sheet"), (changes) => {
  return taskSheet.isNew ? newTask() : changedTask(changes);
});
const fields = taskSheet.form.elements;
const search = document.querySelector("#catalogue input");
const results = document.querySelector("#catalogue ul");

/** crypto.randomUUID needs HTTPS. */
function newId() {
  const hex = [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0"));
  return hex.join("").replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

const checkIn = (names) => Object.fromEntries(names.map((name) => [name, fields[name].value || null]));

function changedTask(changes) {
  const { status, rating, notes, ...change } = changes;
  // The field is empty when its block has left the plan.
  if (!change.time_block_id) delete change.time_block_id;
  const check_in = checkIn(CHECK_IN.filter((name) => name in changes));
  const from_revision = taskSheet.isGone ? taskSheet.revision : null;
  return { action: "task", id: taskSheet.id, change, check_in, from_revision };
}

function newTask() {
  const where = fields.start_time.value ? "start_time" : "time_block_id";
  const given = ["description", "task_type", "priority", "minutes", "is_medication", where].filter((name) => fields[name].value);
  const change = Object.fromEntries(["title", ...given].map((name) => [name, fields[name].value]));
  return { action: "add", id: taskSheet.id, change, check_in: checkIn(CHECK_IN) };
}

taskSheet.onGone = () => {
  if (state.revision) return taskSheet.note("Someone removed this task. Save to bring it back with what you typed.");
  // Its revisions have gone with the plan, so it can only be added anew.
  taskSheet.dialog.classList.add("new");
  taskSheet.note("Someone deleted this plan. Plan the day again, then save to add this task with what you typed.");
};

blockSheet.onGone = () => {
  const start = blockSheet.values.start_time;
  const begun = state.blocks.filter((id) => state.parts[id].start_time <= start);
  const byStart = (a, b) => state.parts[a].start_time.localeCompare(state.parts[b].start_time);
  const id = begun.sort(byStart).at(-1) ?? state.blocks[0];
  if (!id) return blockSheet.note("Someone deleted this plan. Plan the day again to save what you typed.");
  blockSheet.id = id;
  blockSheet.note(`This block was replaced. Save to put what you typed in ${state.parts[id].block_name}.`);
};

function listBlocks() {
  const chosen = fields.time_block_id.value;
  const options = state.blocks.map((id) => new Option(state.parts[id].block_name, id));
  fields.time_block_id.replaceChildren(...options);
  fields.time_block_id.value = chosen;
}

async function listActivities() {
  const words = search.value;
  const found = await get(url(`catalogue/?q=${encodeURIComponent(words)}`)).catch(refuse);
  if (found && words === search.value) results.innerHTML = found;
}

function pick(button) {
  if (!button) return;
  const { title, description, minutes, type: task_type } = button.dataset;
  const picked = { title, description, minutes, task_type };
  for (const [name, value] of Object.entries(picked)) fields[name].value = value;
  fields.title.focus();
}

function showTask(options) {
  taskSheet.dialog.querySelector(".sheet-flags").textContent = options.values.flags ?? "";
  taskSheet.open(options);
}

export function editTask(id, opener) {
  if (Sheet.clear()) showTask({ id, values: state.parts[id], opener });
}

export function editBlock(id, opener) {
  if (Sheet.clear()) blockSheet.open({ id, values: state.parts[id], opener });
}

/** `where` has a `time_block_id`, and may have a `start_time`. */
export function addTask(where, opener, y) {
  if (!Sheet.clear()) return;
  search.value = "";
  showTask({ id: newId(), values: { ...NEW_TASK, ...where }, opener, y });
  listActivities();
}

listBlocks();
// In the capture phase, so that a new block is an option before the form merges.
root.addEventListener("changed", listBlocks, { capture: true });
results.addEventListener("click", (event) => pick(event.target.closest("button")));
search.addEventListener("input", listActivities);
search.addEventListener("keydown", async (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  await listActivities();
  pick(results.querySelector("button"));
});
document.getElementById("catalogue").addEventListener("keydown", (event) => {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const stops = [search, ...results.querySelectorAll("button"), fields.title];
  stops[stops.indexOf(event.target) + step]?.focus();
});
