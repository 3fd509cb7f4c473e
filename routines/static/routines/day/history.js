// The history panel, fetched only while it is open.

import { get } from "../../holistic/requests.js";
import { refuse } from "./messages.js";
import { root, state, url } from "./plan.js";

const panel = document.getElementById("history");
const list = panel.querySelector("ol");

async function load() {
  if (!panel.open) return;
  const asked = state.revision;
  const steps = await get(url("history/")).catch(refuse);
  if (!steps || asked !== state.revision) return;
  const hadFocus = list.contains(document.activeElement);
  list.innerHTML = steps;
  if (hadFocus) panel.querySelector("summary").focus();
}

export async function showOlder(button) {
  button.disabled = true;
  const steps = await get(url(`history/?revision=${button.dataset.number}`)).catch(refuse);
  button.disabled = false;
  if (!steps || !button.isConnected) return;
  const last = button.parentElement.previousElementSibling;
  button.parentElement.outerHTML = steps;
  // The button is gone, so the keyboard carries on from the first revision that it brought.
  Object.assign(last.nextElementSibling, { tabIndex: -1 }).focus();
}

panel.addEventListener("toggle", load);
root.addEventListener("changed", load);
