// Planning and replanning are jobs. Editing carries on while one runs.

import { post } from "../../holistic/requests.js";
import { refuse } from "./messages.js";
import { refresh, root, state, url } from "./plan.js";
import { showJob } from "./progress.js";

let running = null;

function markBlocks() {
  for (const band of root.querySelectorAll(".band")) {
    const asked = running && (running.time_block_id ?? band.dataset.id) === band.dataset.id;
    band.classList.toggle("planning", Boolean(asked));
  }
}

async function follow(start, order = {}) {
  if (running) return;
  running = order;
  markBlocks();
  await showJob(start).catch(refuse);
  await refresh().catch(() => {});
  running = null;
  markBlocks();
}

export const plan = () => follow(() => post(url("plan/")));
export const replan = (order) => follow(() => post(url("replan/"), { replan: order, shown_revision: state.revision }), order);

root.addEventListener("drawn", markBlocks);
if (root.dataset.job) follow(() => root.dataset);
