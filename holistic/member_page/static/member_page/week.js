// This week's progress, and measurements.

import { Problem, call, get, post } from "./api.js";
import { addDays, day, moment } from "./times.js";
import { $, askingButton, draw, h, loader, onSubmit, quietly, toast } from "./ui.js";

const form = $("measure");
const SHORT = { day: "numeric", month: "short" };

const number = (value) => value.toLocaleString("en", { maximumFractionDigits: 2 });
const amount = (value, unit) => `${number(value)} ${unit}`.trim();

let units = new Map();

export const load = loader(
  () => Promise.all([get("user/me/progress"), get("user/me/measurements?limit=8")]),
  ([progress, { results }]) => {
    // With no dates, progress ends on the member's current day, so its last week is this one.
    const week = progress.weeks.at(-1);
    const dates = [0, 1, 2, 3, 4, 5, 6].map((days) => addDays(week.date, days));
    $("week-dates").textContent = `${day(dates[0], SHORT)} – ${day(dates[6], SHORT)}`;
    draw(
      $("progress"),
      h(
        "div.card",
        h("ol.bars", { "aria-label": "Tasks done each day" }, dates.map((date) => bar(date, progress))),
        h(
          "dl.figures",
          figure("Tasks done", `${week.completed}`),
          figure("Days in a row", `${progress.streak}`),
          week.rating && figure("Your rating", `${week.rating.toFixed(1)} of 5`),
          week.sleep_minutes && figure("Sleep a night", `${(week.sleep_minutes / 60).toFixed(1)} h`),
        ),
      ),
    );
    draw($("trends"), progress.measurements.map(trend));
    const known = progress.measurements.map(({ kind, unit }) => [kind, unit]);
    units = new Map([["weight", ""], ["steps", ""], ["mood", ""], ...known]);
    draw($("kinds"), [...units.keys()].map((kind) => h("option", kind)));
    draw($("measurements"), results.map(entry));
  },
);

const figure = (name, ...value) => h("div", h("dt", name), h("dd", value));

function bar(date, { days, end }) {
  const { completed = 0, planned = 0 } = days.find((each) => each.date === date) ?? {};
  const fill = h("span");
  fill.style.height = `${planned && (100 * completed) / planned}%`;
  return h(
    date === end ? "li.current" : "li",
    h("span", day(date, { weekday: "short" })),
    h("div", fill),
    h("small", planned ? `${completed}/${planned}` : "–"),
  );
}

function trend({ kind, unit, latest, change, values }) {
  const since = change && `${change > 0 ? "Up" : "Down"} ${number(Math.abs(change))}`;
  const note = since && h("small", `${since} since ${day(values[0].date, SHORT)}`);
  return figure(kind, amount(latest, unit), note);
}

function entry({ id, kind, value, unit, at }) {
  const about = `${kind}, ${amount(value, unit)}`;
  const remove = () => call("DELETE", `measurements/${id}`).then(() => quietly(load()));
  const asking = { id: `measurement-${id}`, label: "Remove", about, question: `Remove ${about}?` };
  return h("li", h("div", about, h("small", moment(at))), askingButton(asking, remove));
}

/** "8,000" is eight thousand and "81,5" has a decimal comma. The server judges anything else. */
function typedNumber(text) {
  const isGrouped = /^[1-9]\d{0,2}([, ]\d{3})+(\.\d+)?$/.test(text);
  const plain = isGrouped ? text.replace(/[, ]/g, "") : text.replace(",", ".");
  return /^-?\d*\.?\d+$/.test(plain) ? Number(plain) : text;
}

// A unit must not outlast its kind, or steps would be stored in kg.
form.elements.kind.onchange = ({ target }) => {
  form.elements.unit.value = units.get(target.value.trim().toLowerCase()) ?? "";
};

onSubmit(form, async ({ kind, value, unit }) => {
  const sent = { kind, value: typedNumber(value.trim()), unit };
  const saved = await post("user/me/measurements", sent).catch((problem) => {
    const errors =
      (!kind.trim() && { kind: "Say what you measured." }) ||
      (typeof sent.value !== "number" && { value: "Give the value as a number, such as 72.5." });
    throw problem.status === 400 && errors ? new Problem({ status: 400, errors }) : problem;
  });
  form.reset();
  toast(h("p", `Recorded ${saved.kind}, ${amount(saved.value, saved.unit)}.`));
  await quietly(load());
});
