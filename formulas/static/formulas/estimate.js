// Counts a run's model calls whenever its seed or its dataset is chosen.

import { followJob, get, post } from "../holistic/requests.js";

for (const panel of document.querySelectorAll("[data-estimate]")) {
  const { [panel.dataset.version]: version, dataset, as_of, recall } = panel.closest("form").elements;
  const answer = panel.lastElementChild;
  const invitation = answer.textContent;
  let latest = 0;

  async function count() {
    const turn = ++latest;
    const chosen = version.value && dataset.value;
    // Leaving a field to press the button starts a count, which must not move the button.
    panel.style.minHeight = `${panel.offsetHeight}px`;
    answer.textContent = chosen ? "Counting…" : invitation;
    if (!chosen) return;
    try {
      const choice = { version: version.value, dataset: dataset.value, as_of: as_of.value || null };
      if (recall?.value) choice.recall = recall.value;
      const { job, cost } = await post(panel.dataset.estimate, choice);
      await followJob(job);
      const html = await get(cost);
      if (turn === latest) answer.innerHTML = html;
    } catch (refusal) {
      if (turn === latest) answer.textContent = refusal.message;
    }
  }

  version.addEventListener("change", count);
  dataset.addEventListener("change", count);
  as_of.addEventListener("change", count);
  recall?.addEventListener("change", count);
  count();
}
