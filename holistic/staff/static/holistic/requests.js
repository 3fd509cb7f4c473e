// Talking to admin's own views.

const POLL_MS = 400;

/** A refusal by the server. `problem` has its code, detail and errors by field. */
export class Refusal extends Error {
  constructor(problem) {
    super(problem.detail);
    this.problem = problem;
  }
}

async function request(url, options) {
  const unreachable = () => {
    throw new Refusal({ detail: "The server can't be reached, or you are signed out." });
  };
  const response = await fetch(url, { redirect: "error", ...options }).catch(unreachable);
  const isJson = response.headers.get("Content-Type")?.includes("json");
  const body = await (isJson ? response.json() : response.text()).catch(unreachable);
  if (response.ok) return body;
  const detail =
    response.status === 403 ? "You may not do that." : `The server answered ${response.status}.`;
  throw new Refusal(isJson ? body : { status: response.status, detail });
}

/** Resolves to parsed JSON, or to the text of an HTML fragment. */
export function get(url) {
  return request(url);
}

/** Sends FormData as it is, and anything else as JSON. `options` are those of fetch. */
export function post(url, data = {}, options = {}) {
  return request(url, {
    ...options,
    method: "POST",
    headers: { "X-CSRFToken": document.querySelector("[name=csrfmiddlewaretoken]").value },
    body: data instanceof FormData ? data : JSON.stringify(data),
  });
}

/** Resolves when the job succeeds, and rejects with a Refusal when it doesn't. */
export async function followJob(id, onProgress = () => {}) {
  for (;;) {
    const job = await get(`/admin/jobs/job/${id}/status/`);
    onProgress(job);
    if (job.status === "succeeded") return job;
    if (job.error) throw new Refusal(job.error);
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}
