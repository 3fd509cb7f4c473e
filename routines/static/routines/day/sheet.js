// A form that opens beside a task or a block. Redrawing never touches it, so typing is safe.

import { refuse } from "./messages.js";
import { elementOf, root, save, state, unchanged } from "./plan.js";

const GAP_PX = 6;
const sheets = [];

/** A value as its field would give it back: fields drop line breaks and unknown options. */
function asShown(field, value = "") {
  return Object.assign(field.cloneNode(true), { value }).value;
}

export class Sheet {
  /** `toEdit(changes)` gives what to send. `id` is null while the form is for a new task. */
  constructor(dialog, toEdit) {
    Object.assign(this, { dialog, toEdit, form: dialog.querySelector("form") });
    this.fields = [...dialog.querySelectorAll("[name]")];
    sheets.push(this);
    this.form.addEventListener("submit", (event) => this.#submit(event));
    this.form.addEventListener("reset", () => this.close());
    dialog.addEventListener("keydown", (event) => event.key === "Escape" && this.close());
    root.addEventListener("changed", () => dialog.open && this.#merge());
    root.addEventListener("drawn", () => this.#highlight());
    addEventListener("beforeunload", (event) => this.isDirty && event.preventDefault());
  }

  get changes() {
    const changed = this.fields.filter((field) => field.value !== this.#base(field));
    return Object.fromEntries(changed.map((field) => [field.name, field.value]));
  }

  get isDirty() {
    return this.dialog.open && Object.keys(this.changes).length > 0;
  }

  /** Makes way for another form. One that holds typing stays, and says so. */
  static clear() {
    const dirty = sheets.find((sheet) => sheet.isDirty);
    dirty?.note("Save or cancel this first.");
    dirty?.fields[0].focus();
    if (!dirty) for (const sheet of sheets) sheet.dialog.close();
    return !dirty;
  }

  open({ id, values, opener, y = opener.getBoundingClientRect().bottom }) {
    Object.assign(this, { id, values, openerId: opener.id });
    for (const field of this.fields) field.value = values[field.name] ?? "";
    this.#unmark(".remark");
    this.note("");
    const below = y - this.dialog.parentElement.getBoundingClientRect().top + GAP_PX;
    this.dialog.style.setProperty("--below", `${Math.max(0, below)}px`);
    this.dialog.classList.toggle("new", !id);
    this.dialog.show();
    this.dialog.scrollIntoView({ block: "nearest" });
    this.#highlight();
  }

  close() {
    this.dialog.close();
    this.#highlight();
    document.getElementById(this.openerId)?.focus({ preventScroll: true });
  }

  note(text) {
    this.dialog.querySelector(".sheet-note").textContent = text;
  }

  #base(field) {
    return asShown(field, this.values[field.name]);
  }

  #highlight() {
    const edited = sheets.filter((sheet) => sheet.dialog.open).map((sheet) => elementOf(sheet.id));
    for (const task of root.querySelectorAll(".task")) {
      task.classList.toggle("open", edited.includes(task));
    }
  }

  /** Fields that I left alone take the new value. Where we both typed, both stay in view. */
  #merge() {
    if (!this.id || this.isSaving) return;
    const latest = state.parts[this.id];
    if (!latest) return this.isDirty ? this.onGone() : this.close();
    for (const field of this.fields) {
      const [was, theirs] = [this.#base(field), asShown(field, latest[field.name])];
      if (field.value === was) field.value = theirs;
      else if (theirs !== was && theirs !== field.value) this.#offer(field, theirs);
    }
    this.values = latest;
  }

  onGone() {
    this.note("This is no longer in the plan. Copy what you typed if you still need it.");
  }

  #offer(field, theirs) {
    field.parentElement.querySelector(".remark.info")?.remove();
    const option = [...(field.options ?? [])].find((each) => each.value === theirs);
    const author = state.news.at(-1)?.author ?? "Someone";
    const remark = this.#remark(field, "notice info", `${author} changed this to “${option?.text ?? theirs}”.`);
    const take = remark.appendChild(document.createElement("button"));
    Object.assign(take, { type: "button", className: "btn small", textContent: "Use theirs" });
    take.addEventListener("click", () => {
      field.value = theirs;
      field.focus();
      remark.remove();
    });
  }

  #remark(field, kind, textContent) {
    const remark = field.parentElement.appendChild(document.createElement("p"));
    field.setAttribute("aria-describedby", `${field.id}-errorlist ${field.id}-notice`);
    const id = `${field.id}-${kind.split(" ")[0]}`;
    return Object.assign(remark, { id, className: `remark ${kind}`, textContent });
  }

  #unmark(remarks) {
    for (const remark of this.dialog.querySelectorAll(remarks)) remark.remove();
    for (const field of this.fields) field.removeAttribute("aria-invalid");
  }

  #mark(error) {
    if (!error.problem?.errors) return refuse(error);
    for (const [path, messages] of Object.entries(error.problem.errors)) {
      const name = path.split(".").at(-1);
      const field = this.fields.find((each) => [each.name, each.dataset.errors].includes(name));
      if (!field) this.note(messages.join(" "));
      else {
        this.#remark(field, "errorlist", messages.join(" "));
        field.setAttribute("aria-invalid", "true");
      }
    }
    this.dialog.scrollIntoView({ block: "nearest" });
    this.dialog.querySelector("[aria-invalid]")?.focus();
  }

  async #submit(event) {
    event.preventDefault();
    if (this.isSaving) return;
    const { id, changes } = this;
    const isApart = (before) => !id || (id in state.parts && unchanged(before, id, Object.keys(changes)));
    this.#unmark(".errorlist");
    this.note("");
    this.isSaving = true;
    const error = await save(this.toEdit(changes), isApart).catch((refusal) => refusal);
    this.isSaving = false;
    if (!error) return this.close();
    this.#merge();
    this.#mark(error);
  }
}
