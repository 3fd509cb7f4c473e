// Names each showing of a form, so that the server can tell a repeat from a new submission.
{
  // crypto.randomUUID is missing from pages that are served without TLS.
  const newName = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

  // After a lost reply people go Back and send the form again, and that is the same showing.
  const cameBack = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
  const showing = (cameBack && history.state?.showing) || newName();

  // Back also puts the typed text into a page that is drawn afresh. It must not pass as up to date.
  document.addEventListener("DOMContentLoaded", () => {
    const inputs = [...document.querySelectorAll("form:not([data-live]) [data-seen]")];
    for (const input of cameBack ? inputs : []) {
      input.value = history.state?.seen?.[input.name] ?? input.value;
    }
    const seen = Object.fromEntries(inputs.map(({ name, value }) => [name, value]));
    history.replaceState({ ...history.state, showing, seen }, "");
  });

  // A form that stays on the page is cleared after each success, and is then a new one.
  const names = new WeakMap();
  document.addEventListener("reset", ({ target }) => names.delete(target));
  document.addEventListener("formdata", ({ target: form, formData }) => {
    if (form.getAttribute("method")?.toLowerCase() !== "post") return;
    if (!names.has(form)) names.set(form, form.matches("[data-live]") ? newName() : showing);
    formData.set("_showing", names.get(form));
  });
}
