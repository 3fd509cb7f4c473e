// The week view. The server draws the days, and this swaps them in when a plan changes.

import { get, post } from "../../holistic/requests.js";
import { refuse, say } from "./messages.js";
import { showJob } from "./progress.js";
import { allowMoves, isMoving } from "./week_moves.js";

const POLL_MS = 3000;
const root = document.getElementById("week");
const days = document.getElementById("days");
const undoButton = document.getElementById("undo");
const url = (path) => root.dataset.url + path;
let isPlanning = false;
let asked = 0;
let lastMove = null;
// It outlives a refresh that a later one overtakes.
let wantedFocus = null;

async function refresh(focusOn) {
  wantedFocus = focusOn ?? wantedFocus;
  const mine = (asked += 1);
  const { html } = await get(url(`state/?version=${days.querySelector(".week").dataset.version}`));
  if (mine !== asked || isMoving()) return;
  const focusId = wantedFocus ?? (days.contains(document.activeElement) && document.activeElement.id);
  wantedFocus = null;
  if (html) days.innerHTML = html;
  if (focusId) document.getElementById(focusId)?.focus({ preventScroll: true });
}

async function poll() {
  // A failed poll is not worth a message: the next one, or a move, will tell.
  if (!document.hidden) await refresh().catch(() => {});
  setTimeout(poll, POLL_MS);
}

async function plan(start) {
  if (isPlanning) return;
  isPlanning = true;
  await showJob(start).then(() => say("The week is planned."), refuse);
  isPlanning = false;
  await refresh().catch(() => {});
}

async function move(order) {
  const moved = await post(url("move/"), order);
  lastMove = { ...order, ...moved };
  undoButton.hidden = false;
  say(moved.summary);
  await refresh(`entry-${moved.id}`).catch(() => {});
}

/** Refused if that day has changed since, because the change undone might then be another. */
async function undo() {
  if (!lastMove) return;
  const { id, date, revision } = lastMove;
  [lastMove, undoButton.hidden] = [null, true];
  await post(url(`../../${date}/edit/`), { action: "undo", seen_revision: revision }).then(
    () => say("The move is undone."),
    (error) => {
      if (error.problem?.status === 412) error.problem.detail = "That day has changed since. Open it, and undo there.";
      refuse(error);
    },
  );
  await refresh(`entry-${id}`).catch(() => {});
}

days.addEventListener("click", (event) => event.target.closest("#plan-week") && plan(() => post(url("plan/"))));
undoButton.addEventListener("click", undo);
document.addEventListener("keydown", (event) => {
  if ((event.ctrlKey || event.metaKey) && event.key === "z" && !event.target.closest("input, dialog")) undo();
});
if (document.getElementById("move-sheet")) allowMoves(days, move);
if (root.dataset.job) plan(() => root.dataset);
setTimeout(poll, POLL_MS);
