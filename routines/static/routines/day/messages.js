// The three messages that float over the page: my change, other people's, and a refusal.

const timers = {};

function show(id, text, seconds) {
  const toast = document.getElementById(id);
  toast.textContent = text;
  clearTimeout(timers[id]);
  timers[id] = setTimeout(() => toast.replaceChildren(), seconds * 1000);
}

export function say(text) {
  show("refusal", "", 0);
  show("said", text, 5);
}

export function announce(text) {
  show("news", text, 12);
}

export function refuse(error) {
  if (!error.problem) throw error;
  const byField = Object.values(error.problem.errors ?? {}).flat();
  show("said", "", 0);
  show("refusal", byField.join(" ") || error.problem.detail, 12);
}
