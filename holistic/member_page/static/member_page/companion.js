// The chat with the companion. Its replies are streamed.

import { Problem, call, get, isRunning, readReply, startTurn } from "./api.js";
import { bubble, composer, following, thread } from "./thread.js";
import { moment } from "./times.js";
import { $, announce, askingButton, h, quietly, showProblem } from "./ui.js";

const PATH = "user/me/messages?conversation=chat&newest_first=true&limit=30";

/** What the turns on this page changed, by the text of their reply. */
const changes = new Map();
/** The ids of the jobs whose replies are being read. */
const reading = new Set();

// Code writes `changes`, so they are true whatever the reply says.
const changeNotes = (text) => (changes.get(text) ?? []).map(({ summary }) => h("p.change", summary));

function row({ id, role, speaker, text, sent_at }, index, rows) {
  const isMine = role === "user";
  const question = "Forget this message? Anything that was learned from it stays under You.";
  const forget = () => call("DELETE", `messages/${id}`).then(() => quietly(loadMessages()));
  return bubble(
    isMine,
    text,
    !isMine && rows.findIndex((other) => other.text === text) === index && changeNotes(text),
    h(
      "p.by",
      `${isMine ? "You" : `${speaker || "Companion"} (AI)`} · ${moment(sent_at)}`,
      askingButton({ id: `message-${id}`, label: "Forget", about: text, question }, forget),
    ),
  );
}

const loadMessages = thread($("chat"), PATH, row, () => {
  for (const stored of $("turn").querySelectorAll(".ended")) stored.remove();
});

/** It also takes up a reply that was still being written when the page was closed. */
export async function load() {
  if (reading.size) return;
  const [latest] = (await get("jobs?kind=memory.chat&limit=1")).results;
  if (reading.size) return;
  await loadMessages();
  if (latest && isRunning(latest) && !reading.size) follow(latest);
}

async function follow(turn, message) {
  const state = h("p.by", "Writing…");
  const reply = bubble(false, "", state);
  const shown = [message && bubble(true, message), reply].filter(Boolean);
  const onText = (text) =>
    following(reply, () => {
      state.textContent = "Writing…";
      if (text.length > reply.firstChild.textContent.length) reply.firstChild.textContent = text;
    });
  const onLost = () => (state.textContent = "Reconnecting…");
  following($("chat"), () => $("turn").append(...shown));
  reading.add(turn.id);
  try {
    const { error, result } = await readReply(turn, { onText, onLost });
    if (error) throw new Problem(error);
    if (result) {
      changes.set(result.text_response, result.changes);
      announce([result.text_response, ...result.changes.map((each) => each.summary)].join(" "));
    }
  } catch (problem) {
    $("say").elements.message.value ||= message ?? "";
    showProblem($("say"), problem);
  }
  state.remove();
  for (const each of shown) each.classList.add("ended");
  reading.delete(turn.id);
  if (!reading.size) await quietly(loadMessages());
}

// The box is free again as soon as a turn has started: an urgent message must not wait for a reply.
composer($("say"), async (message, taken) => {
  const turn = await startTurn(message);
  taken();
  follow(turn, message);
});
