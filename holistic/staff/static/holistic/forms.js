// Sends each <form data-live> without leaving the page, so a refusal keeps what was typed or chosen.
// The answer may name a `job` to follow and a `message` to show. Then the panels are drawn again,
// unless it names the `next` page. A panel with `data-follow` is drawn again when that job ends.

import { Refusal, followJob, get, post } from "./requests.js";

const TOAST_MS = 6000;
let toastTimer;
let [redrawsBegun, latestDrawn] = [0, 0];

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

function toast(text) {
  const box = document.getElementById("toast");
  box.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.replaceChildren(), TOAST_MS);
}

function clearErrors(form) {
  for (const error of form.querySelectorAll(".errorlist")) error.remove();
  for (const field of form.elements) field.removeAttribute("aria-invalid");
}

function showErrors(form, problem) {
  // The refusal shows someone else's change, so the next save may replace it.
  for (const [name, value] of Object.entries(problem.seen ?? {})) form.elements[name].value = value;
  for (const [name, messages] of Object.entries(problem.errors ?? { "": [problem.detail] })) {
    const field = form.elements.namedItem(name);
    const error = element("p", { className: "errorlist", role: "alert" });
    error.textContent = messages.join(" ");
    (field?.closest?.(".field") ?? form).append(error);
    field?.setAttribute?.("aria-invalid", "true");
    field?.closest?.("details")?.setAttribute("open", "");
  }
  form.querySelector("[aria-invalid]")?.focus();
}

/** Whatever is marked `data-keep`, and any other form that is open, stays as it is. */
async function redraw(form) {
  const number = ++redrawsBegun;
  const page = new DOMParser().parseFromString(await get(location.href), "text/html");
  // A new member's plan and link are made side by side, and the older page may arrive last.
  if (number < latestDrawn) return;
  latestDrawn = number;
  const [old, fresh] = [document, page].map((each) => each.getElementById("panels"));
  const focused = document.activeElement;
  const panel = form.closest("section[id]")?.id;
  for (const kept of old.querySelectorAll("[data-keep], details[id][open]")) {
    if (kept.matches("[data-keep]") || !kept.contains(form)) {
      page.getElementById(kept.id)?.replaceWith(kept);
    }
  }
  old.replaceWith(fresh);
  const target = focused.isConnected ? focused : document.getElementById(panel);
  if (target && target !== focused) target.tabIndex = -1;
  target?.focus({ preventScroll: true });
}

async function send(form, data) {
  const progress = element("progress", { ariaLabel: "Working" });
  form.append(progress);
  try {
    const answer = await post(form.getAttribute("action"), data);
    if (answer.next) return location.assign(answer.next);
    if (answer.job) {
      await followJob(answer.job, ({ progress: { done, total } }) => {
        if (done) Object.assign(progress, { max: total, value: done });
      }).catch((error) => {
        if (!form.dataset.failure || !(error instanceof Refusal)) throw error;
        const cause = error.problem.errors?.file ?? error.message;
        throw new Refusal({ detail: `${form.dataset.failure} ${cause}` });
      });
    }
    for (const option of form.querySelectorAll("[data-sticky] option")) {
      option.defaultSelected = option.selected;
    }
    form.reset();
    document.dispatchEvent(new CustomEvent("answered", { detail: { form, answer } }));
    await redraw(form);
    if (answer.message) toast(answer.message);
  } finally {
    progress.remove();
  }
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.matches("[data-live]")) return;
  event.preventDefault();
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  const data = new FormData(form, event.submitter);
  // What is typed during the wait would be lost when the form is cleared.
  const texts = form.querySelectorAll("input, textarea");
  const setBusy = (busy) => {
    form.ariaBusy = busy ? "true" : null;
    for (const text of texts) text.readOnly = busy;
  };
  clearErrors(form);
  setBusy(true);
  try {
    await send(form, data);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    showErrors(form, error.problem);
  } finally {
    setBusy(false);
  }
});

for (const panel of document.querySelectorAll("[data-follow]")) {
  // The panel itself says whether the job failed.
  const ended = followJob(panel.dataset.follow).catch(() => {});
  ended.then(() => redraw(panel));
}

document.addEventListener("keydown", (event) => {
  const sends = event.key === "Enter" && !event.shiftKey && !event.isComposing;
  if (!sends || !event.target.matches("[data-enter-sends]")) return;
  event.preventDefault();
  event.target.form.requestSubmit();
});

// Unfold listens to every file input, and throws on one that is not its own widget.
document.addEventListener(
  "change",
  (event) => event.target.matches("[data-live] [type=file]") && event.stopPropagation(),
  { capture: true },
);
