// Made-up rows, judged by the server on every change.

import { post } from "../holistic/requests.js";

const trial = document.querySelector("#trial");
const [rows, result, fault, add] = ["#rows", "#tried", "#trial-fault", "#add-row"].map((id) =>
  trial.querySelector(id),
);
let latest = 0;

function valuesOf(fieldset) {
  const inputs = [...(fieldset?.querySelectorAll("[name]") ?? [])];
  const read = (input) => (input.type === "checkbox" ? input.checked : input.value);
  return Object.fromEntries(inputs.map((input) => [input.name, read(input)]));
}

/** Marks the input that a path such as rows[0].HOURS names, and says where it is. */
function mark([path, messages]) {
  const [, at, name] = path.match(/^rows\[(\d+)\]\.(.+)$/) ?? [];
  rows.children[at]?.elements.namedItem(name)?.setAttribute("aria-invalid", "true");
  return `${at ? `Row ${Number(at) + 1}` : path}: ${messages.join(" ")}`;
}

async function judge() {
  const turn = ++latest;
  const context = valuesOf(trial.querySelector("#attributes"));
  const tried = { rows: [...rows.children].map(valuesOf), context };
  const answer = await post(trial.dataset.url, tried).catch((refusal) => refusal);
  if (turn !== latest) return;
  for (const input of trial.querySelectorAll("[aria-invalid]")) input.ariaInvalid = null;
  result.hidden = answer instanceof Error;
  if (result.hidden) {
    const places = Object.entries(answer.problem?.errors ?? {});
    fault.textContent = places.map(mark).join(" ") || answer.message;
    return;
  }
  const open = result.querySelector("details")?.open;
  fault.textContent = "";
  result.innerHTML = answer;
  result.querySelector("details").open = open;
}

function renumber() {
  rows.querySelectorAll("legend").forEach((legend, at) => (legend.textContent = `Row ${at + 1}`));
  judge();
}

function addRow() {
  const row = trial.querySelector("template").content.firstElementChild.cloneNode(true);
  row.querySelector("button").addEventListener("click", () => {
    row.remove();
    add.focus();
    renumber();
  });
  rows.append(row);
  renumber();
  return row;
}

add.addEventListener("click", () => addRow().elements[0].focus());
trial.addEventListener("input", judge);
addRow();
