// The member's current day, which the server chooses: it lasts until bed, even past midnight.

import { Problem, ended, get, now, post } from "./api.js";
import * as commitments from "./commitments.js";
import { caution, openTask } from "./task.js";
import { clock, day, setZone, span, zoneNote } from "./times.js";
import { $, draw, h, loader, once, onSubmit, quietly, toast } from "./ui.js";

const STATUSES = { completed: "Done", partial: "Partly done", skipped: "Skipped" };
const IF_MISSED = "Do not take it twice. If you missed it, ask a pharmacist what to do.";

let member, plan;

const tasks = () => plan.time_blocks.flatMap((block) => block.tasks);
const startOf = (part) => Date.parse(part.starts_at) || Number.MAX_SAFE_INTEGER;
const byStart = (one, other) => startOf(one) - startOf(other);

const loadPlan = loader(
  () =>
    get("user/me/routine/today").catch((problem) => {
      if (problem.status !== 404) throw problem;
    }),
  (found) => {
    plan = found;
    setZone(plan?.timezone ?? member.timezone);
    drawDay();
  },
);
const reload = () => quietly(loadPlan());

export async function load(current) {
  member = current;
  setZone(plan?.timezone ?? member.timezone);
  await Promise.all([loadPlan(), commitments.load()]);
}

function drawDay() {
  $("date").textContent = [plan && day(plan.date), member.name].filter(Boolean).join(" · ");
  $("zone").textContent = plan ? zoneNote(now()) : "";
  $("paused").hidden = member.is_active;
  $("no-plan").hidden = Boolean(plan) || !member.is_active;
  draw($("day"), plan && [nextCard(), warnings(), tally(), h("ol.rows", timeline())]);
}

// A handler may outlive the plan that it was drawn from, so it looks its task up again.
const current = (id) => tasks().find((task) => task.id === id);
const opens = ({ id }) => () => openTask(current(id), plan, reload);

function ticks({ id }, key) {
  return ({ currentTarget: button }) =>
    once(key, async () => {
      const status = current(id).is_completed ? null : "completed";
      button.classList.add("waiting");
      try {
        const saved = await post(`plan-items/${id}/check-in`, { status });
        Object.assign(current(id) ?? {}, saved);
        const rate = h("button.quiet", { onclick: opens(saved) }, "Rate it");
        if (status) toast(h("p", `Done: ${saved.title}`), rate);
      } finally {
        button.classList.remove("waiting");
        drawDay();
        reload();
      }
    });
}

function nextCard() {
  const open = tasks().filter((task) => !task.check_in);
  const next = open.sort(byStart).find((task) => !task.ends_at || Date.parse(task.ends_at) > now());
  const earlier = open.filter((task) => Date.parse(task.ends_at) <= now());
  const doses = earlier.filter((task) => task.is_medication);
  const named = doses.map((dose) => `${dose.title} (${clock(dose.starts_at)})`).join(", ");
  const unticked = named && h("p.notice", `Not ticked yet: ${named}. ${IF_MISSED}`);
  if (!next) {
    const rest = earlier.length ? "You can still tick off what you did earlier." : "Rest well.";
    return [h("div.next", h("h2", "Nothing more is planned"), h("p", rest)), unticked];
  }
  const minutes = Math.ceil((startOf(next) - now()) / 60_000);
  const lead = minutes <= 0 ? "Now" : minutes < 60 ? `Next, in ${minutes} min` : "Next";
  const card = h(
    "div.next",
    { "data-task": next.id },
    h("p.over", lead, next.starts_at && ` · ${span(next)}`),
    h("h2", next.title),
    next.description && h("p", next.description),
    caution(next, "p.notice"),
    h(
      "div.fields",
      h("button.primary", { id: "next-done", onclick: ticks(next, "next") }, "Done"),
      h("button", { id: "next-more", onclick: opens(next) }, "Move or skip"),
    ),
  );
  return [card, unticked];
}

/** Not `plan.warnings`, some of which are for staff and may name a verdict. */
const warnings = () => plan.day_warnings.map((text) => h("p.notice", text));

function tally() {
  const done = tasks().filter((task) => task.is_completed).length;
  return h("div.head", h("h2", "Your day"), h("p.fine", `${done} of ${tasks().length} done`));
}

function timeline() {
  const sleeps = plan.sleep.filter((sleep, index) => index > 0 && !sleep.is_nap);
  const fixed = [...plan.events, ...sleeps.map((sleep) => ({ ...sleep, summary: "Sleep" }))];
  let date = plan.date;
  return [...fixed, ...tasks()].sort(byStart).map((part) => {
    // A plan's times are written in its own zone, so their first ten letters are the local date.
    const begins = part.starts_at?.slice(0, 10);
    const midnight = begins > date && h("li.midnight", `After midnight, ${day((date = begins))}`);
    return [midnight, "title" in part ? taskRow(part) : fixedRow(part)];
  });
}

function fixedRow(part) {
  return h("li.fixed", h("div", h("small", part.is_all_day ? "All day" : span(part)), part.summary));
}

function taskRow(task) {
  const { status, rating } = task.check_in ?? {};
  const facts = [
    task.starts_at ? clock(task.starts_at) : "Any time",
    task.is_medication ? "Medication" : task.minutes && `${task.minutes} min`,
    STATUSES[status],
    rating && `Rated ${rating}`,
  ];
  return h(
    `li.task.${status ?? "open"}`,
    h("button.tick", {
      id: `tick-${task.id}`,
      role: "checkbox",
      "aria-checked": status === "partial" ? "mixed" : task.is_completed,
      "aria-label": task.title,
      onclick: ticks(task, task.id),
    }),
    h(
      "button.more",
      { id: `open-${task.id}`, "aria-haspopup": "dialog", onclick: opens(task) },
      h("small", facts.filter(Boolean).join(" · ")),
      h("span", task.title),
      caution(task, "small.flag"),
    ),
  );
}

onSubmit($("no-plan"), async () => {
  const job = await ended(await post("user/me/routine/generate"));
  if (job.error) throw new Problem(job.error);
  await reload();
});

commitments.onRefit(reload);
