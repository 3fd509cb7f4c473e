// Shows a job's progress, keeps [data-live] fresh, and reloads the page when the job ends.

import { followJob } from "../holistic/requests.js";

const REFRESH_MS = 2000;

const card = document.querySelector("[data-job]");
const words = card.querySelector("[role=status]");
const bar = card.querySelector("progress");
let shown = { done: 0, at: 0 };
let failed = false;

async function refresh() {
  const live = document.querySelector("[data-live]");
  if (!live || live.querySelector("details[open]")) return;
  const html = await (await fetch(location.href)).text();
  const fresh = new DOMParser().parseFromString(html, "text/html").querySelector("[data-live]");
  if (fresh) live.replaceWith(fresh);
}

function show({ status, error, progress: { done, total } }) {
  failed = Boolean(error);
  if (status !== "running") return;
  words.textContent = total ? `Running: ${done} of ${total} ${card.dataset.unit}` : "Running…";
  if (total) Object.assign(bar, { max: total, value: done });
  if (done !== shown.done && Date.now() - shown.at > REFRESH_MS) {
    shown = { done, at: Date.now() };
    refresh().catch(() => {}); // The next poll reports a lost connection.
  }
}

try {
  await followJob(card.dataset.job, show);
  location.reload();
} catch (refusal) {
  if (failed) location.reload();
  else words.textContent = `${refusal.message} The work goes on; reload to follow it.`;
}
