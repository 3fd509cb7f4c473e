// When a file is chosen in an input with `data-preview`, shows its first rows in the form's
// `data-columns`, with the lists for saying which column is which.

import { Refusal, post } from "./requests.js";

const ENOUGH_BYTES = 4 << 20;
const LARGEST_WHOLE_BYTES = 50 << 20;
const READ_BY_LINE = /\.(csv|tsv|txt|jsonl)$/i;

function notice(text) {
  return Object.assign(document.createElement("p"), { className: "notice warn", textContent: text });
}

/** Of a large text file, only whole lines from its start. */
async function opening(file) {
  if (file.size <= ENOUGH_BYTES || !READ_BY_LINE.test(file.name)) return file;
  const bytes = new Uint8Array(await file.slice(0, ENOUGH_BYTES).arrayBuffer());
  return file.slice(0, bytes.lastIndexOf(10) + 1 || ENOUGH_BYTES);
}

async function show(input) {
  const [file] = input.files;
  const box = input.form.querySelector("[data-columns]");
  box.replaceChildren();
  if (!file || /\.(zip|xml)$/i.test(file.name)) return;
  const part = await opening(file);
  if (part.size > LARGEST_WHOLE_BYTES) {
    box.append(notice("The file is too large to show its first rows."));
    return;
  }
  const data = new FormData();
  data.append("file", part, file.name);
  try {
    const fragment = await post(input.dataset.preview, data);
    if (input.files[0] === file) box.innerHTML = fragment;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (input.files[0] === file) box.append(notice(error.problem.errors?.file ?? error.message));
  }
}

document.addEventListener("change", ({ target }) => target.matches("[data-preview]") && show(target), {
  capture: true,
});
document.addEventListener("reset", ({ target }) => target.querySelector("[data-columns]")?.replaceChildren());
