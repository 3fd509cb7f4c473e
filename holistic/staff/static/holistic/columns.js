// When a file is chosen in an input with `data-preview`, shows its first rows in the form's
// `data-columns`, with the lists for saying which column is which. A form with
// `data-previews-itself` sends its other fields too, and again whenever one of them changes.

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

let latest = 0;

async function show(input, { isNewFile }) {
  const turn = ++latest;
  const [file] = input.files;
  const box = input.form.querySelector("[data-columns]");
  if (isNewFile) box.replaceChildren();
  if (!file || /\.(zip|xml)$/i.test(file.name)) return;
  const part = await opening(file);
  if (part.size > LARGEST_WHOLE_BYTES) {
    box.append(notice("The file is too large to show its first rows."));
    return;
  }
  const isWhole = input.form.matches("[data-previews-itself]");
  const data = new FormData(isWhole ? input.form : undefined);
  if (!isWhole) data.append("file", part, file.name);
  try {
    const fragment = await post(input.dataset.preview, data);
    if (turn !== latest || input.files[0] !== file) return;
    const focused = box.contains(document.activeElement) && document.activeElement.name;
    box.innerHTML = fragment;
    if (focused) input.form.elements[focused].focus();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (input.files[0] === file) box.append(notice(error.problem.errors?.file ?? error.message));
  }
}

function changed({ target }) {
  if (target.matches("[data-preview]")) show(target, { isNewFile: true });
  else if (target.form?.matches("[data-previews-itself]")) {
    show(target.form.querySelector("[data-preview]"), { isNewFile: false });
  }
}

document.addEventListener("change", changed, { capture: true });
document.addEventListener("reset", ({ target }) => target.querySelector("[data-columns]")?.replaceChildren());
