// Everything that a pointer can do on the timeline, by key.

import { say } from "./messages.js";
import { Move } from "./moves.js";
import { isSaving, root } from "./plan.js";
import { STEP } from "./timeline.js";

const MINUTES = { ArrowUp: -STEP, ArrowDown: STEP, PageUp: -60, PageDown: 60 };
const NEIGHBOURS = { ArrowLeft: -1, ArrowRight: 1 };
const COMMANDS = { c: "tick", delete: "delete", backspace: "delete" };
// A run of presses is one revision.
const PAUSE_MS = 700;

let move, pause;

function end(how) {
  clearTimeout(pause);
  const ended = move;
  move = null;
  ended?.[how]();
}

function nudge(element, event) {
  move ??= new Move(element);
  move.shift(event.shiftKey ? "end" : "whole", MINUTES[event.key]);
  event.target.scrollIntoView({ block: "nearest" });
  clearTimeout(pause);
  // A task may rest on another on its way past it.
  if (move.clashes) say("Something is here already. Press Enter to make room, keep moving, or press Esc.");
  else pause = setTimeout(end, PAUSE_MS, "finish");
}

export function neighbourOf(task, step) {
  const tasks = [...root.querySelectorAll(".task")];
  return tasks[tasks.indexOf(task) + step]?.querySelector(".face");
}

/** Returns false for a key that means nothing here. */
function act(event, commands) {
  const key = event.key.toLowerCase();
  const task = event.target.closest(".task");
  const movable = event.target.closest(".lanes .task, .edge");
  if (event.ctrlKey || event.metaKey || event.altKey) {
    if (key !== "z" || event.shiftKey || event.altKey) return false;
    if (move) end("cancel");
    else commands.undo();
  } else if (movable && event.key in MINUTES) nudge(movable, event);
  else if (move && key === "enter") end("finish");
  else if (move && key === "escape") end("cancel");
  else if (task && event.key in NEIGHBOURS) neighbourOf(task, NEIGHBOURS[event.key])?.focus();
  else if (task && key in COMMANDS) {
    end("finish");
    commands[COMMANDS[key]](event.target);
  } else if (key === "n") commands.add(event.target);
  else return false;
  return true;
}

export function allowKeys(commands) {
  document.addEventListener("keydown", (event) => {
    if (event.target.closest("input, textarea, select, dialog")) return;
    if (act(event, commands)) event.preventDefault();
  });
  root.addEventListener("focusout", () => end("finish"));
  root.addEventListener("pointerdown", () => end("finish"), { capture: true });
  // Leaving sends the move at once, and asks first, since a refusal could no longer be shown.
  addEventListener("beforeunload", (event) => {
    if (!move?.clashes) end("finish");
    if (move || isSaving()) event.preventDefault();
  });
}
