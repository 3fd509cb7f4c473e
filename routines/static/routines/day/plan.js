// The plan as the server last described it. The server draws; this swaps its HTML in.
// `root` fires "changed" when the state is new, and "drawn" after each swap. If this page's own
// edit changed it, that edit is the event's `detail`.

import { get, post, Refusal } from "../../holistic/requests.js";
import { announce, say } from "./messages.js";

export const root = document.getElementById("day");
export const editable = "editable" in root.dataset;
export const url = (path) => root.dataset.url + path;
export let state = JSON.parse(document.getElementById("day-state").textContent);

const regions = [...root.querySelectorAll("[data-region]")];
let html = Object.fromEntries(regions.map((region) => [region.dataset.region, region.innerHTML]));
let holds = 0;
let unanswered = 0;
let changesByOthers = 0;
let queue = Promise.resolve();
let theirs = [];

export const elementOf = (id) => root.querySelector(`[data-id="${id}"]`);

/** Whether a task's or a block's fields, by default all of them, are as they were in `before`. */
export function unchanged(before, id, names = Object.keys(before.parts[id] ?? {})) {
  return names.every((name) => before.parts[id]?.[name] === state.parts[id]?.[name]);
}

function draw() {
  const focused = document.activeElement;
  for (const region of regions) region.innerHTML = html[region.dataset.region];
  for (const id of theirs.splice(0)) elementOf(id)?.classList.add("theirs");
  if (!focused.isConnected) document.getElementById(focused.id)?.focus({ preventScroll: true });
  root.dispatchEvent(new Event("drawn"));
}

/** Keeps the page still until the returned function is called. What was not saved then snaps back. */
export function hold() {
  holds += 1;
  return () => {
    holds -= 1;
    if (!holds) draw();
  };
}

function accept(next, detail = null) {
  ({ html, ...state } = next);
  root.dispatchEvent(new CustomEvent("changed", { detail }));
}

function acceptTheirs(next) {
  const before = state;
  changesByOthers += 1;
  accept(next);
  theirs = Object.keys(state.parts).filter((id) => !before.parts[id] || !unchanged(before, id));
  const lines = state.news.map((each) => `${each.author}: ${each.summary}.`);
  announce(state.revision ? lines.join(" ") : "Someone deleted this plan.");
}

const latest = () => get(url(`state/?revision=${state.revision}`));

/** Shows what others have changed, unless that would disturb a move or a save. */
export async function refresh() {
  const asked = state;
  const next = await latest();
  if (!next.html || holds || asked !== state) return;
  acceptTheirs(next);
  draw();
}

export const isSaving = () => unanswered > 0;

/**
 * Saves one edit, after those before it. If the plan has changed meanwhile, that is shown, and the
 * edit is made on top of it only when `isApart(stateBefore)` says that the two don't touch.
 * The change may be this very edit, whose reply was lost. So `edit` can be a function, which is
 * called before each attempt and returns nothing when nothing is left to do.
 */
export function save(edit, isApart = () => false) {
  const [before, known, release] = [state, changesByOthers, hold()];
  unanswered += 1;
  const saved = queue.then(async () => {
    for (;;) {
      const sent = typeof edit === "function" ? edit() : edit;
      if (!sent) return say(known === changesByOthers ? "Nothing changed." : "That is saved already.");
      if (known !== changesByOthers && !isApart(before)) break;
      try {
        // With keepalive, the request outlives a reload.
        accept(await post(url("edit/"), { ...sent, seen_revision: state.revision }, { keepalive: true }), sent);
        return say(state.news.at(-1)?.summary ?? "Nothing changed.");
      } catch (error) {
        const next = [404, 412].includes(error.problem?.status) && (await latest());
        if (!next.html) throw error;
        acceptTheirs(next);
      }
    }
    const author = state.news.at(-1)?.author ?? "someone";
    throw new Refusal({ detail: `Not saved, because ${author} changed this first. Look, then try again.` });
  });
  queue = saved.catch(() => {});
  return saved.finally(() => {
    unanswered -= 1;
    release();
  });
}
