// A form that opens beside a task or a block. Redrawing never touches it, so typing is safe.

import { refuse } from "./messages.js";
import { elementOf, root, save, state } from "./plan.js";

const GAP_PX = 6;
const sheets = [];

/** A value as its field would give it back: fields drop line breaks and unknown options. */
function asShown(field, value = "") {
  return Object.assign(field.cloneNode(true), { value }).value;
}

export class Sheet {
  /** The `edit` that is on its way, and the `changes` that it carries. */
  #sent = null;
  /** The changes of each save that got no reply, and so may have arrived. */
  #unanswered = [];
  /** How often someone else has changed what I am changing, or removed it. */
  #surprises = 0;

  /** `toEdit(changes)` gives what to send. `isNew` holds while the plan lacks the form's task. */
  constructor(dialog, toEdit) {
    Object.assign(this, { dialog, toEdit, form: dialog.querySelector("form") });
    this.fields = [...dialog.querySelectorAll("[name]")];
    sheets.push(this);
    this.form.addEventListener("submit", (event) => this.#submit(event));
    this.form.addEventListener("reset", () => this.close());
    dialog.addEventListener("keydown", (event) => event.key === "Escape" && Sheet.clear() && this.close());
    root.addEventListener("changed", (event) => dialog.open && this.#merge(event.detail));
    root.addEventListener("drawn", () => this.#highlight());
    addEventListener("beforeunload", (event) => this.isDirty && event.preventDefault());
  }

  get isNew() {
    return this.dialog.classList.contains("new");
  }

  /** Whether its task or block was removed from the plan while it was open. */
  get isGone() {
    return this.dialog.classList.contains("gone");
  }

  get changes() {
    const changed = this.fields.filter((field) => field.value !== this.#base(field));
    return Object.fromEntries(changed.map((field) => [field.name, field.value]));
  }

  get isDirty() {
    const sent = [this.#sent?.changes ?? {}, ...this.#unanswered];
    const isRetyped = ({ name, value }) => sent.some((changes) => (changes[name] ?? value) !== value);
    return this.dialog.open && (Object.keys(this.changes).length > 0 || this.fields.some(isRetyped));
  }

  /** Makes way for another form. One that holds typing stays, and says so. */
  static clear() {
    const dirty = sheets.find((sheet) => sheet.isDirty);
    dirty?.note("Save this first, or press Cancel to discard it.");
    if (dirty && !dirty.dialog.contains(document.activeElement)) dirty.fields[0].focus();
    if (!dirty) for (const sheet of sheets) sheet.dialog.close();
    return !dirty;
  }

  open({ id, values, opener, y = opener.getBoundingClientRect().bottom }) {
    // A save that is still under way belongs to the form that was open before.
    Object.assign(this, { id, values, openerId: opener.id, revision: state.revision, saving: null });
    [this.#sent, this.#unanswered] = [null, []];
    for (const field of this.fields) field.value = values[field.name] ?? "";
    this.#unmark(".remark");
    this.note("");
    const below = y - this.dialog.parentElement.getBoundingClientRect().top + GAP_PX;
    this.dialog.style.setProperty("--below", `${Math.max(0, below)}px`);
    this.dialog.classList.toggle("new", !state.parts[id]);
    this.dialog.classList.remove("gone");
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
  #merge(edit) {
    const wasGone = this.isGone;
    if (!state.parts[this.id]) {
      if (this.isNew) return;
      if (!this.isDirty) return this.close();
      this.dialog.classList.add("gone");
      if (!wasGone) this.#surprises += 1;
      this.onGone();
    } else if (wasGone) this.note("");
    const latest = state.parts[this.id];
    if (!latest) return;
    const confirmed = edit && edit === this.#sent?.edit ? this.#sent.changes : null;
    for (const field of this.fields) {
      const theirs = asShown(field, latest[field.name]);
      // What I sent is not someone else's change, though I may have typed on since.
      const mine = confirmed?.[field.name] ?? this.#arrived(field, theirs);
      const was = mine ?? this.#base(field);
      if (field.value === was) field.value = theirs;
      else if (mine === undefined && !this.isNew && ![was, field.value].includes(theirs)) this.#offer(field, theirs);
    }
    [this.#sent, this.#unanswered] = [null, []];
    Object.assign(this, { values: latest, revision: state.revision });
    this.dialog.classList.remove("new", "gone");
  }

  /** The value that an unanswered save sent for a field, if the plan shows that it arrived. */
  #arrived(field, theirs) {
    const sent = this.#unanswered.map((changes) => changes[field.name]);
    const isAdded = this.isNew && sent.every((value) => value === field.value);
    return sent.find((value) => isAdded || value?.trim() === theirs);
  }

  #offer(field, theirs) {
    this.#surprises += 1;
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
    if (!error.problem?.errors) refuse(error);
    for (const [path, messages] of Object.entries(error.problem.errors ?? {})) {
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
    if (this.saving) return;
    this.#unmark(".errorlist");
    if (!this.isGone) this.note("");
    const [saving, surprises] = [{}, this.#surprises];
    let edit = this.toEdit(this.changes);
    const nextEdit = () => {
      if (this.saving !== saving || !this.dialog.open) return edit;
      if (!this.isNew && !this.isDirty) return null;
      edit = this.toEdit(this.changes);
      this.#sent = { edit, changes: this.changes };
      return edit;
    };
    // Nothing is saved over a change, or a removal, that I had not seen when I pressed Save.
    const isApart = () => this.saving === saving && surprises === this.#surprises;
    this.saving = saving;
    const error = await save(nextEdit, isApart).catch((refusal) => refusal);
    if (this.saving !== saving || !this.dialog.open) return error && refuse(error);
    this.saving = null;
    if (error && this.#sent && !(error.problem?.status < 500)) this.#unanswered.push(this.#sent.changes);
    this.#sent = null;
    if (error) return this.#mark(error);
    this.#unmark(".remark");
    if (this.isDirty) this.note("Saved. What you typed meanwhile is not saved yet.");
    else this.close();
  }
}
