// The sheet in which a task is checked in, rated or moved.

import { call, post } from "./api.js";
import { addDays, clock, day, span } from "./times.js";
import { $, clearProblem, draw, h, once, onSubmit, toast } from "./ui.js";

const [checkIn, move] = [$("check-in"), $("move")];

let task, plan, reload, saved;

const localTime = () => task.starts_at?.slice(11, 16) ?? "";

export function openTask(...given) {
  // The sheet may have been closed while it was still saving another task.
  if (checkIn.ariaBusy || move.ariaBusy) return toast(h("p", "Still saving…"));
  [task, plan, reload] = given;
  const { status = null, rating = null, notes = "" } = task.check_in ?? task.kept_check_in ?? {};
  saved = { status, rating, notes };
  $("task-title").textContent = task.title;
  draw(
    $("task-about"),
    task.starts_at && h("p.fine", span(task)),
    task.description && h("p", task.description),
    task.flags.map((flag) => h("p.notice", flag.message)),
    task.is_medication && h("p.fine", "Ask your doctor or pharmacist before you move a dose."),
  );
  checkIn.reset();
  for (const [name, value] of Object.entries(saved)) checkIn.elements[name].value = value ?? "";
  move.elements.date.replaceChildren(
    new Option("Today", plan.date),
    new Option("Tomorrow", addDays(plan.date, 1)),
  );
  move.elements.start_time.value = localTime();
  [checkIn, move].forEach(clearProblem);
  $("task").showModal();
}

/** Only what was changed is sent, so that a coach's note or rating from meanwhile stays. */
async function saveCheckIn() {
  const { status, rating, notes } = checkIn.elements;
  const typed = { status: status.value || null, rating: +rating.value || null, notes: notes.value };
  const changes = Object.entries(typed).filter(([name, value]) => value !== saved[name]);
  if (changes.length) await post(`plan-items/${task.id}/check-in`, Object.fromEntries(changes));
  saved = typed;
}

// To rate a task is to have done it, unless they say otherwise.
checkIn.addEventListener("change", ({ target }) => {
  if (target.name === "rating") checkIn.elements.status.value ||= "completed";
});

onSubmit(checkIn, async () => {
  await saveCheckIn();
  await reload();
  $("task").close();
});

onSubmit(move, async ({ date, start_time }) => {
  await saveCheckIn();
  // A time alone is read within the plan's own day, so a night worker's 02:00 is tonight's.
  const change = {
    ...(date !== plan.date && { date }),
    ...(start_time && start_time !== localTime() && { start_time }),
  };
  const moved = Object.keys(change).length && (await call("PATCH", `plan-items/${task.id}`, change));
  await reload();
  $("task").close();
  if (moved) offerUndo(moved);
});

function offerUndo(moved) {
  const path = `plans/${moved.analysis_id}/undo`;
  const when = [moved.date !== plan.date && day(moved.date), moved.starts_at && clock(moved.starts_at)];
  const onclick = () => once("undo", () => post(path).then(reload));
  toast(
    h("p", `Moved to ${when.filter(Boolean).join(", ")}.`),
    h("button.quiet", { onclick }, "Undo"),
  );
}
