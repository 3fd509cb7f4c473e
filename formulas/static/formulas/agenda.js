// Offers the example while the agenda is empty, so that it can never replace what was typed.

const agenda = document.querySelector("[name=agenda]");
const button = document.querySelector("#use-example");

function offer() {
  button.disabled = agenda.value.trim() !== "";
}

button.addEventListener("click", () => {
  agenda.value = document.querySelector("#example").textContent;
  agenda.setSelectionRange(0, 0);
  agenda.focus();
  offer();
});
agenda.addEventListener("input", offer);
offer();
