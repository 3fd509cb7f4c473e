// Shows a new link in admin. Only the answer that made it has the token, so no redraw can show it.

import "./forms.js";

const box = document.getElementById("new-link");
const [input, copy, status, code] = ["input", "button", "[role=status]", "img"].map((each) =>
  box.querySelector(each),
);

document.addEventListener("answered", ({ detail: { form, answer } }) => {
  if (!form.closest("#link")) return;
  box.hidden = !answer.link;
  input.value = answer.link ?? "";
  status.textContent = "";
  if (answer.code) code.src = answer.code;
});

copy.addEventListener("click", async () => {
  input.select();
  try {
    await navigator.clipboard.writeText(input.value);
    status.textContent = "Copied.";
  } catch {
    // A page that is served without TLS has no clipboard.
    status.textContent = "Press Ctrl+C or ⌘C to copy it.";
  }
});

document.querySelector("#link [data-at-once]")?.requestSubmit();
