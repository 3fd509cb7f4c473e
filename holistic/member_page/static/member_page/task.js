// The sheet in which a task is checked in, rated or moved.

import { call, post } from "./api.js";
import { addDays, clock, day, span } from "./times.js";
import { $, clearProblem, draw, h, once, onSubmit, toast } from "./ui.js";

const form = $("check-in");
/** Notes that were typed and not saved, by task. A phone's Back button closes the sheet. */
const drafts = new Map();

let task, plan, reload, saved;

const localTime = () => task.starts_at?.slice(11, 16) ?? "";

/** A flag's own `message` is written for staff. */
export function caution({ flags }, element) {
  const reasons = flags.map(({ term, constraint }) => `${term} (${constraint})`).join(", ");
  return reasons && h(element, `This may not be safe for you: ${reasons}.`);
}

export function openTask(...given) {
  // The sheet may have been closed while it was still saving another task.
  if (form.ariaBusy) return toast(h("p", "Still saving…"));
  [task, plan, reload] = given;
  const { status = null, rating = null, notes = "" } = task.check_in ?? task.kept_check_in ?? {};
  saved = { status, rating, notes };
  $("task-title").textContent = task.title;
  draw(
    $("task-about"),
    task.starts_at && h("p.fine", span(task)),
    task.description && h("p", task.description),
    caution(task, "p.notice"),
    task.is_medication && h("p.fine", "Ask your doctor or pharmacist before you move a dose."),
  );
  form.elements.date.replaceChildren(
    new Option("Today", plan.date),
    new Option("Tomorrow", addDays(plan.date, 1)),
  );
  form.reset();
  const shown = { ...saved, notes: drafts.get(task.id) ?? notes, start_time: localTime() };
  for (const [name, value] of Object.entries(shown)) form.elements[name].value = value ?? "";
  clearProblem(form);
  $("task").showModal();
}

form.addEventListener("input", ({ target }) => {
  if (target.name === "notes") drafts.set(task.id, target.value);
  // To rate a task is to have done it, unless they say otherwise.
  if (target.name === "rating") form.elements.status.value ||= "completed";
});

onSubmit(form, async ({ status, rating, notes, date, start_time }) => {
  // Only what was changed is sent, so that a coach's note or rating from meanwhile stays.
  const typed = { status: status || null, rating: +rating || null, notes };
  const changes = Object.entries(typed).filter(([name, value]) => value !== saved[name]);
  if (changes.length) await post(`plan-items/${task.id}/check-in`, Object.fromEntries(changes));
  saved = typed;
  if (drafts.get(task.id) === notes) drafts.delete(task.id);
  // A time alone is read within the plan's own day, so a night worker's 02:00 is tonight's.
  const move = {
    ...(date !== plan.date && { date }),
    ...(start_time && start_time !== localTime() && { start_time }),
  };
  const moving = Object.keys(move).length && call("PATCH", `plan-items/${task.id}`, move);
  // The check-in stands even if the move is refused.
  const moved = await Promise.resolve(moving).finally(reload);
  $("task").close();
  if (moved) offerUndo(moved);
});

function offerUndo(moved) {
  const path = `plans/${moved.analysis_id}/undo`;
  // After midnight, the task's date is not its plan's.
  const date = moved.starts_at?.slice(0, 10) ?? moved.date;
  const when = [date !== plan.date && day(date), moved.starts_at && clock(moved.starts_at)];
  const onclick = () => once("undo", () => post(path).then(reload));
  toast(
    h("p", `Moved to ${when.filter(Boolean).join(", ")}.`),
    h("button.quiet", { onclick }, "Undo"),
  );
}
