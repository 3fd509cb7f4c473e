// Holistic's public API, called with a member's token. It knows nothing of this page.

const TIMEOUT_MS = 30_000;
const RETRY_MS = 2000;

/** Set `token`. The hooks hear what any answer may bring, whichever request it was. */
export const session = { token: "", onSafety() {}, onExpired() {} };

/** A refusal, or a job's failure. With no `status`, the server was not reached. */
export class Problem extends Error {
  constructor(problem = {}) {
    super(problem.detail);
    Object.assign(this, problem);
  }
}

let clockError = 0;
/** The server's time, since a phone's clock may be wrong. */
export const now = () => Date.now() + clockError;

// The POST to each path that got no answer. Sent again with the same key, it takes effect once.
const unanswered = new Map();

function idempotencyKey(path, body) {
  if (unanswered.get(path)?.body !== body) {
    unanswered.set(path, { body, key: crypto.getRandomValues(new Uint32Array(4)).join("-") });
  }
  return unanswered.get(path).key;
}

function lost() {
  throw new Problem();
}

async function send(method, path, data, { headers, signal = AbortSignal.timeout(TIMEOUT_MS) } = {}) {
  const body = data && JSON.stringify(data);
  const response = await fetch(`/api/${path}`, {
    method,
    body,
    signal,
    cache: "no-store",
    headers: {
      Authorization: `Bearer ${session.token}`,
      ...(body && { "Content-Type": "application/json" }),
      ...(method === "POST" && { "Idempotency-Key": idempotencyKey(path, body) }),
      ...headers,
    },
  }).catch(lost);
  clockError = Date.parse(response.headers.get("Date")) - Date.now() || 0;
  if (response.ok) return response;
  // An answer that is not JSON comes from a proxy, and says nothing of what the server did.
  throw refusal(await response.json().catch(lost));
}

function refusal(problem) {
  if (problem.safety) session.onSafety(problem.safety);
  if (problem.status === 401) session.onExpired();
  return new Problem(problem);
}

export async function call(method, path, data, options) {
  const response = await send(method, path, data, options);
  const answer = response.status === 204 ? null : await response.json().catch(lost);
  if (method === "POST") unanswered.delete(path);
  if (answer?.safety) session.onSafety(answer.safety);
  return answer;
}

export const get = (path) => call("GET", path);
export const post = (path, data = {}) => call("POST", path, data);

export async function download(path) {
  return (await send("GET", path, undefined, { signal: null })).blob().catch(lost);
}

/** The rows of a list's first `pages` pages, and whether it has more. */
export async function list(path, pages = Infinity) {
  let page = await get(path);
  const rows = page.results;
  while (page.next && --pages) {
    page = await get(path.split("?")[0] + new URL(page.next).search);
    rows.push(...page.results);
  }
  return { rows, hasMore: Boolean(page.next) };
}

export const isRunning = (job) => ["queued", "running"].includes(job.status);

/** Resolves to the job once it has ended, whether or not it succeeded. */
export async function ended(job) {
  const headers = { Prefer: "wait=20" };
  while (isRunning(job)) job = await call("GET", `jobs/${job.id}`, undefined, { headers });
  return job;
}

const STREAM = { headers: { Accept: "text/event-stream" } };

/** Starts a turn of chat. Pass what it resolves to on to `readReply`. */
export async function startTurn(message) {
  const response = await send("POST", "user/me/chat", { message }, STREAM);
  unanswered.delete("user/me/chat");
  return { id: response.headers.get("Location").split("/").at(-1), response };
}

/**
 * Calls `onText` with the reply so far, and resolves to the ended job. The job holds the reply,
 * so after a lost connection it is streamed again from its first word.
 */
export async function readReply({ id, response }, { onText, onLost }) {
  let safety;
  const meet = (found) => {
    if (found && found.concern !== safety?.concern) session.onSafety((safety = found));
  };
  for (; ; response = null) {
    try {
      let text = "";
      response ??= await send("GET", `jobs/${id}`, undefined, STREAM);
      onText(text);
      for await (const [name, data] of events(response)) {
        if (name === "safety") meet(data);
        if (name === "delta") onText((text += data.text));
        if (name === "error") throw refusal(data);
        if (name === "done") meet(data.result?.safety ?? data.safety);
        if (name === "done" && !isRunning(data)) return data;
      }
    } catch (error) {
      if (!(error instanceof Problem) || [401, 403, 404].includes(error.status)) throw error;
      // A slow reply outlasts the timeout, so only a failure to take it up again is a loss.
      if (!response) onLost();
    }
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/** Server-sent events as `[name, data]`. EventSource would do, but it can't send a token. */
async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ; ) {
    const { done, value } = await reader.read().catch(lost);
    if (done) return;
    const blocks = (rest + value).split("\n\n");
    rest = blocks.pop();
    for (const block of blocks) {
      const [, name, data] = block.match(/event: (\w+)\ndata: ([^\n]*)/) ?? [];
      if (name) yield [name, JSON.parse(data)];
    }
  }
}
