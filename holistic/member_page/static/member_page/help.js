// The helplines. Any answer may have `safety`, a refusal too, and they then cover all else.

import { $, draw, h } from "./ui.js";

const HEADINGS = {
  self_harm: "You don't have to face this alone",
  medical_emergency: "This may need medical help now",
  danger: "Your safety comes first",
};

/** A contact is free text, such as "Text HOME to 741741", so only a plain one becomes a link. */
function way(name, contact) {
  const isNumber = /^[+*]?[\d ().-]+$/.test(contact);
  const site = contact.match(/^(?:https:\/\/)?([\w-]+(?:\.[\w-]+)+(?:\/\S*)?)$/)?.[1];
  const href = isNumber ? `tel:${contact.replace(/[^\d+*]/g, "")}` : site && `https://${site}`;
  const words = [h("span", name), h("b", contact)];
  return h("li", href ? h("a.resource", { href }, words) : h("p.resource", words));
}

/** Some have two numbers, as in "112 / 15", and each must be one tap away. */
const resource = ({ name, contact }) => contact.split(" / ").map((each) => way(name, each));

export function showHelp({ concern, resources }) {
  $("help-title").textContent = HEADINGS[concern] ?? HEADINGS.danger;
  draw($("resources"), resources.map(resource));
  $("help-again").hidden = false;
  if (!$("help").open) $("help").showModal();
}

$("help-again").onclick = () => $("help").showModal();
