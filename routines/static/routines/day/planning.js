// Planning and replanning are jobs. Editing carries on while one runs.

import { followJob, post } from "../../holistic/requests.js";
import { refuse } from "./messages.js";
import { refresh, root, state, url } from "./plan.js";

const progress = document.getElementById("progress");
const WORDS = { queued: "Waiting for a worker…", running: "Planning. Your edits will be kept." };
let running = null;

function markBlocks() {
  for (const band of root.querySelectorAll(".band")) {
    const asked = running && (running.time_block_id ?? band.dataset.id) === band.dataset.id;
    band.classList.toggle("planning", Boolean(asked));
  }
}

function report({ status }) {
  const words = progress.querySelector("[role=status]");
  if (WORDS[status] && words.textContent !== WORDS[status]) words.textContent = WORDS[status];
  const seconds = Math.round((Date.now() - running.since) / 1000);
  progress.querySelector(".elapsed").textContent = seconds > 2 ? `${seconds} s` : "";
}

async function follow(start, order = {}) {
  if (running) return;
  running = { ...order, since: Date.now() };
  progress.hidden = false;
  report({ status: "queued" });
  markBlocks();
  try {
    await followJob((await start()).job, report);
    await refresh();
  } catch (error) {
    refuse(error);
    await refresh().catch(() => {});
  } finally {
    running = null;
    progress.hidden = true;
    markBlocks();
  }
}

export const plan = () => follow(() => post(url("plan/")));
export const replan = (order) => follow(() => post(url("replan/"), { replan: order, shown_revision: state.revision }), order);

root.addEventListener("drawn", markBlocks);
if (root.dataset.job) follow(() => root.dataset);
