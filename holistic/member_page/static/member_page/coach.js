// Messages between the member and their coaches. No model reads them.

import { call, get, post } from "./api.js";
import { bubble, composer, thread } from "./thread.js";
import { moment } from "./times.js";
import { $, announce, askingButton, draw, h, quietly } from "./ui.js";

function row({ id, sender, author, text, created_at, edited_at, read_at }) {
  const isMine = sender === "member";
  const facts = [
    isMine ? "You" : author || "Your coach",
    moment(created_at),
    edited_at && "edited",
    isMine && (read_at ? "read" : "sent"),
  ];
  const question = "Delete this message, for your coach too?";
  const remove = () => call("DELETE", `inbox/${id}`).then(() => quietly(load()));
  const button = askingButton({ id: `inbox-${id}`, label: "Delete", about: text, question }, remove);
  return bubble(isMine, text, h("p.by", facts.filter(Boolean).join(" · "), isMine && button));
}

let unread = 0;

export const load = thread($("inbox"), "user/me/inbox?limit=30", row, async (rows) => {
  const hasNew = unread || rows.some(({ sender, read_at }) => sender === "coach" && !read_at);
  if (hasNew && rows.length && !$("coach-tab").hidden) {
    await post("user/me/inbox/read", { up_to: rows[0].id });
  }
});

export async function countUnread() {
  const { results, next } = await get("user/me/inbox?sender=coach&is_unread=true&limit=9");
  unread = results.length;
  $("unread").hidden = !unread;
  draw($("unread"), `${unread}${next ? "+" : ""}`, h("span.unseen", " unread"));
}

composer($("write"), async (text, taken) => {
  await post("user/me/inbox", { text });
  taken();
  announce("Sent.");
  await quietly(load());
});
