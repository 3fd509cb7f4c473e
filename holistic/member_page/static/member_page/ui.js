// Drawing, and running what the member asks for. Text only ever becomes a text node.

import { Problem } from "./api.js";

const DOUBLE_TAP_MS = 400;
const TOAST_MS = 10_000;

export const $ = (id) => document.getElementById(id);

/** `h("p.fine", {id}, "text", child)`. A child that is empty, null or false is left out. */
export function h(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  if (children[0]?.constructor === Object) {
    for (const [key, value] of Object.entries(children.shift())) {
      if (key.startsWith("on")) element[key] = value;
      else element.setAttribute(key, value);
    }
  }
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** Replaces an element's children, and keeps the focus. Says whether anything looks different. */
export function draw(parent, ...children) {
  const fresh = h("div", children);
  if (fresh.innerHTML === parent.innerHTML) return false;
  const focused = parent.contains(document.activeElement) && document.activeElement.id;
  parent.replaceChildren(...fresh.childNodes);
  if (focused) $(focused)?.focus({ preventScroll: true });
  return true;
}

let toastTimer;

export function toast(...content) {
  $("toast").replaceChildren(...content);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => $("toast").replaceChildren(), TOAST_MS);
}

/** Says something to a screen reader alone. */
export const announce = (text) => toast(h("span.unseen", text));

/** The API's own words, except where those are meant for an operator. */
export function inWords(problem) {
  if (!(problem instanceof Problem)) throw problem;
  if (!problem.status) return "There is no connection. Try again when you are back online.";
  if (problem.code === "model_not_configured") {
    return "The companion is not switched on here. You can still write to your coach.";
  }
  if (problem.code === "quota_exceeded") {
    return "You have reached today's limit for the AI. You can still write to your coach.";
  }
  if (problem.status === 401) return "Your link has ended, so that was not saved.";
  if (problem.status === 429) return "That was too much at once. Try again in a minute.";
  if (problem.status === 404) return "That is no longer there. It may just have been changed.";
  if (problem.status >= 500) return "Something went wrong on our side. Try again in a little while.";
  return problem.errors ? Object.values(problem.errors).flat().join(" ") : problem.detail;
}

const busy = new Set();

/** Runs `work`, unless the same `key` is at work or has only just been: that is a double tap. */
export async function once(key, work, onProblem = (problem) => toast(h("p", inWords(problem)))) {
  if (busy.has(key)) return;
  busy.add(key);
  toast();
  try {
    await work();
  } catch (problem) {
    onProblem(problem);
  } finally {
    setTimeout(() => busy.delete(key), DOUBLE_TAP_MS);
  }
}

export function clearProblem(form) {
  form.querySelector(".problem")?.remove();
  for (const field of form.elements) field.removeAttribute("aria-invalid");
}

export function showProblem(form, problem) {
  const said = h("p.problem", { role: "alert" }, inWords(problem));
  form.append(said);
  for (const name of Object.keys(problem.errors ?? {})) {
    form.elements[name]?.setAttribute?.("aria-invalid", "true");
  }
  if (form.offsetParent) said.scrollIntoView({ block: "nearest" });
  else toast(h("p", said.textContent));
}

/**
 * A refusal is shown in the form, which keeps what was typed. The browser validates nothing,
 * because the server must see a member's words to screen them, even if it then refuses them.
 */
export function onSubmit(form, work) {
  let savedAt = 0;
  form.addEventListener("input", () => (savedAt = 0));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy || Date.now() - savedAt < DOUBLE_TAP_MS) return;
    form.ariaBusy = "true";
    clearProblem(form);
    toast();
    try {
      await work(Object.fromEntries(new FormData(form)));
      savedAt = Date.now();
    } catch (problem) {
      showProblem(form, problem);
    } finally {
      form.ariaBusy = null;
    }
  });
}

/** A small button that asks before it acts. `about` tells it from the others of its list. */
export function askingButton({ id, label, about, question }, work) {
  const onclick = () => confirm(question) && once(id, work);
  return h("button.quiet", { id, onclick, "aria-label": `${label}: ${about.slice(0, 80)}` }, label);
}

/** Makes a loader of `read` and `show` that drops an answer which a later one has overtaken. */
export function loader(read, show) {
  let [asked, shown] = [0, 0];
  return async () => {
    const mine = ++asked;
    const answer = await read();
    if (mine < shown) return;
    shown = mine;
    await show(answer);
  };
}

/** After a change that has been saved, a failure to read it back must not look like a refusal. */
export function quietly(loading) {
  return loading.catch((problem) => ($("trouble").textContent = inWords(problem)));
}
