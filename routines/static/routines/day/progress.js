// The bar that shows a planning job, in the day editor and the week view.

import { followJob } from "../../holistic/requests.js";

const box = document.getElementById("progress");
const [words, elapsed, bar] = box.children;
const WORDS = { queued: "Waiting for a worker…", running: "Planning. Your edits will be kept." };

/** `start()` resolves to `{job}`. Resolves when that job succeeds. */
export async function showJob(start) {
  const since = Date.now();
  function report({ status, progress: { done, total } = {} }) {
    const counted = status === "running" && total > 1;
    const text = counted ? `Planning. ${done} of ${total} days are ready.` : WORDS[status];
    if (text && words.textContent !== text) words.textContent = text;
    if (counted) Object.assign(bar, { max: total, value: done });
    else bar.removeAttribute("value");
    const seconds = Math.round((Date.now() - since) / 1000);
    elapsed.textContent = seconds > 2 ? `${seconds} s` : "";
  }
  box.hidden = false;
  report({ status: "queued" });
  try {
    await followJob((await start()).job, report);
  } finally {
    box.hidden = true;
  }
}
