// Labelling by keyboard: a digit answers the question in focus and moves on to the next.

const form = document.querySelector("#label");
const questions = [...form.querySelectorAll("[data-question]")];

function focusOn(question, options) {
  const input = question?.querySelector(":checked") ?? question?.querySelector("input");
  (input ?? form.querySelector("#save")).focus(options);
}

form.addEventListener("keydown", (event) => {
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  if (modified || event.repeat || event.target.type === "text") return;
  const question = event.target.closest("[data-question]");
  const option = question?.querySelectorAll("[type=radio]")[event.key - 1];
  const command = form.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key.toLowerCase())}"]`);
  if (!option && !command) return;
  event.preventDefault();
  (option ?? command).click();
  if (option) focusOn(questions[questions.indexOf(question) + 1]);
});

const faulty = form.querySelector(".errorlist")?.closest("[data-question]");
focusOn(faulty ?? questions[0], { preventScroll: !faulty });
