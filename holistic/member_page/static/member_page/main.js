// Takes the token from the link, shows one tab at a time, and keeps that tab fresh.

import { Problem, get, session } from "./api.js";
import * as coach from "./coach.js";
import * as companion from "./companion.js";
import { showHelp } from "./help.js";
import * as today from "./today.js";
import { $, inWords, toast } from "./ui.js";
import * as week from "./week.js";
import * as you from "./you.js";

const TABS = { today, week, companion, coach, you };
const REFRESH_MS = 30_000;
const STORED = "holistic.token";

const inLink = () => new URLSearchParams(location.hash.slice(1)).get("token");
const tab = () => Object.keys(TABS).find((name) => location.hash === `#${name}`) ?? "today";

/** Null where the browser refuses storage. The token then lasts only as long as the page. */
const storage = (() => {
  try {
    return localStorage;
  } catch {
    return null;
  }
})();

function show(id) {
  toast();
  for (const section of document.querySelectorAll("main > section")) {
    section.hidden = section.id !== id;
  }
  document.querySelector("nav").hidden = !id.endsWith("-tab");
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = `${link.hash}-tab` === `#${id}` ? "page" : null;
  }
}

function close(heading) {
  if (storage?.getItem(STORED) === session.token) storage.removeItem(STORED);
  session.token = "";
  for (const dialog of document.querySelectorAll("dialog:not(#help)")) dialog.close();
  $("trouble").textContent = "";
  show("closed");
  $("closed").querySelector("h1").textContent = heading;
  $("closed").querySelector("h1").focus();
}

let member;

async function refresh() {
  if (!session.token) return;
  // Each tap on a link opens another tab, and signing out must end them all.
  if (member && storage?.getItem(STORED) === null) return close("You need your link");
  if (document.hidden) return;
  try {
    const isFirst = !member;
    member = await get("user/me");
    if (!session.token) return;
    if (isFirst) {
      // Only now, so that an old link can't take the place of one that works.
      storage?.setItem(STORED, session.token);
      if (storage && inLink()) history.replaceState(null, "", location.pathname);
      show(`${tab()}-tab`);
      // The plan says which zone they are in, and every tab shows times.
      if (tab() !== "today") await today.load(member);
    }
    await TABS[tab()].load(member);
    await coach.countUnread();
    $("trouble").textContent = "";
  } catch (problem) {
    if (!(problem instanceof Problem) || session.token) $("trouble").textContent = inWords(problem);
  }
}

addEventListener("hashchange", () => {
  if (inLink()) return location.reload();
  if (!session.token || !member) return;
  show(`${tab()}-tab`);
  const section = $(`${tab()}-tab`);
  section.querySelector("h1").focus({ preventScroll: true });
  scrollTo(0, section.matches(".talk") ? document.body.scrollHeight : 0);
  refresh();
});
for (const event of ["online", "storage", "visibilitychange"]) addEventListener(event, refresh);
setInterval(refresh, REFRESH_MS);

$("sign-out").onclick = () => {
  if (!confirm("Sign out? You will need your link to come back.")) return;
  storage?.removeItem(STORED);
  history.replaceState(null, "", location.pathname);
  location.reload();
};

session.onSafety = showHelp;
session.onExpired = () => close("This link no longer works");
// A messaging app may add a full stop or a bracket to a link.
session.token = (inLink() ?? storage?.getItem(STORED))?.match(/[\w-]+/)?.[0] ?? "";
if (session.token) refresh();
else close("You need your link");
