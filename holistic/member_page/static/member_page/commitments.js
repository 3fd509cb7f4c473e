// The member's habits and medications.

import { Problem, call, ended, get, list, now, post } from "./api.js";
import { $, askingButton, clearProblem, draw, h, loader, onSubmit, quietly, toast } from "./ui.js";

const form = $("commit");

let showPlan;

export function onRefit(listener) {
  showPlan = listener;
}

export const load = loader(
  () => list("user/me/commitments"),
  ({ rows }) => {
    // Two days cover every time zone, and a last day that runs past midnight.
    const going = rows.filter(({ end }) => !end || Date.parse(end) + 2 * 86_400_000 > now());
    draw($("commitments"), going.map(row));
  },
);

function row({ id, title, schedule, is_medication }) {
  const question = is_medication
    ? `Remove “${title}”? Your plans will no longer show this medication.`
    : `Remove “${title}” from all your days?`;
  const remove = async () => {
    await call("DELETE", `commitments/${id}`);
    quietly(showChange());
  };
  return h(
    "li",
    h("div", title, h("small", schedule)),
    askingButton({ id: `remove-${id}`, label: "Remove", about: title, question }, remove),
  );
}

/** A job fits the change into the plans, a moment later. */
async function showChange() {
  await load();
  const { results } = await get("jobs?kind=routines.refit&limit=1");
  await Promise.all(results.map(ended));
  await showPlan();
}

function showTime() {
  $("set-time").hidden = form.elements.anchor.value !== "at";
}

form.elements.anchor.onchange = showTime;

$("add-commitment").onclick = () => {
  clearProblem(form);
  showTime();
  $("commitment").showModal();
};

onSubmit(form, async ({ title, kind, minutes, anchor, at }) => {
  const days = new FormData(form).getAll("day");
  const sent = post("user/me/commitments", {
    title,
    ...(kind === "medication" ? { is_medication: true } : { task_type: kind || null }),
    ...(anchor === "at" ? { at } : { anchor: anchor || null }),
    minutes: minutes.trim() || null,
    rrule: days.length === 7 ? null : `FREQ=WEEKLY;BYDAY=${days}`,
  });
  const added = await sent.catch((problem) => {
    throw problem.status === 400 ? inFormsWords(problem, { title, kind, anchor, at, days }) : problem;
  });
  form.reset();
  $("commitment").close();
  toast(h("p", `Added “${added.title}”: ${added.schedule}.`));
  quietly(showChange());
});

/** The API names its own fields and rules, which a member has never heard of. */
function inFormsWords(problem, { title, kind, anchor, at, days }) {
  const errors =
    (!title.trim() && { title: "Say what you will do." }) ||
    (!days.length && { day: "Choose at least one day." }) ||
    (anchor === "at" && !at && { at: "Choose a time." }) ||
    (kind === "medication" && !anchor && { anchor: "Say when you take this medication." });
  return errors ? new Problem({ status: 400, errors }) : problem;
}
