// What is remembered about the member, and their export.

import { call, download, list } from "./api.js";
import { $, askingButton, draw, h, loader, once, quietly, toast } from "./ui.js";

const CATEGORIES = {
  constraint: "What your plans must respect",
  identity: "Who you are",
  preference: "What you like",
  relationship: "People in your life",
  context: "What is going on",
};

const loadFacts = loader(
  () => list("user/me/facts?limit=200"),
  ({ rows }) => {
    const groups = Object.entries(CATEGORIES).map(([category, heading]) => {
      const facts = rows.filter((fact) => fact.category === category);
      return facts.length > 0 && [h("h2", heading), h("ul.rows", facts.map(row))];
    });
    draw($("facts"), groups);
  },
);

export async function load(member) {
  $("name").textContent = member.name;
  await loadFacts();
}

function row({ id, category, key, value, set_by_staff }) {
  const isLimit = category === "constraint";
  const [label, question] =
    isLimit && set_by_staff
      ? ["Ask to remove", `Your coach entered “${value}”. Ask them to remove it?`]
      : ["Forget", `Forget “${value}”?${isLimit ? " Your plans will no longer allow for it." : ""}`];
  const forget = async () => {
    await call("DELETE", `facts/${id}`);
    toast(h("p", "Forgotten."));
    await quietly(loadFacts());
  };
  return h(
    "li",
    h("div", h("small", key.replaceAll("_", " ")), value),
    askingButton({ id: `fact-${id}`, label, about: value, question }, forget),
  );
}

$("export").onclick = () =>
  once("export", async () => {
    toast(h("p", "Gathering your data…"));
    const href = URL.createObjectURL(await download("user/me/export"));
    h("a", { href, download: "my-data.json" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    toast(h("p", "Your data is in my-data.json."));
  });
