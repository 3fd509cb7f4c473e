// The plan as the server last described it. The server draws; this swaps its HTML in.
// `root` fires "changed" when the state is new, and "drawn" after each swap.

import { get, post, Refusal } from "../../holistic/requests.js";
import { announce, say } from "./messages.js";

export const root = document.getElementById("day");
export const editable = "editable" in root.dataset;
export const url = (path) => root.dataset.url + path;
export let state = JSON.parse(document.getElementById("day-state").textContent);

const regions = [...root.querySelectorAll("[data-region]")];
let html = Object.fromEntries(regions.map((region) => [region.dataset.region, region.innerHTML]));
let holds = 0;
let queue = Promise.resolve();
let changesByOthers = 0;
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

function accept(next) {
  ({ html, ...state } = next);
  root.dispatchEvent(new Event("changed"));
}

function acceptTheirs(next) {
  const before = state;
  changesByOthers += 1;
  accept(next);
  theirs = Object.keys(state.parts).filter((id) => !before.parts[id] || !unchanged(before, id));
  const lines = state.news.map((each) => `${each.author}: ${each.summary}.`);
  announce(state.revision ? lines.join(" ") : "Someone deleted this plan.");
}

function inTurn(work) {
  const result = queue.then(work);
  queue = result.catch(() => {});
  return result;
}

const latest = () => get(url(`state/?revision=${state.revision}`));

/** Shows what others have changed, unless that would disturb a move or a save. */
export function refresh() {
  return inTurn(async () => {
    const next = await latest();
    if (!next.html || holds) return;
    acceptTheirs(next);
    draw();
  });
}

/**
 * Saves one edit. If someone else got in first, their change is shown, and this one is made on
 * top of it only when `isApart(stateBefore)` says that the two don't touch.
 */
export function save(edit, isApart = () => false) {
  const [before, known, release] = [state, changesByOthers, hold()];
  return inTurn(async () => {
    while (known === changesByOthers || isApart(before)) {
      try {
        accept(await post(url("edit/"), { ...edit, seen_revision: state.revision }));
        return say(state.news.at(-1)?.summary ?? "Nothing changed.");
      } catch (error) {
        if (error.problem?.code !== "stale_revision") throw error;
        const next = await latest();
        if (next.html) acceptTheirs(next);
      }
    }
    const author = state.news.at(-1)?.author ?? "someone";
    throw new Refusal({ detail: `Not saved, because ${author} changed this first. Look, then try again.` });
  }).finally(release);
}
