// What an app does first, on a client that is generated from the OpenAPI schema. It has no cast.
import assert from "node:assert/strict";
import createClient from "openapi-fetch";
import type { paths } from "./schema.js";

function connect(key: string) {
  const headers = { Authorization: `Bearer ${key}`, Prefer: "wait=60" };
  return createClient<paths>({ baseUrl: process.argv[2], headers });
}

function ok<Data>({ data, error }: { data?: Data; error?: { detail: string } }): Data {
  assert(data !== undefined, error?.detail);
  return data;
}

const server = connect(process.env.KEY ?? "");
const mia = { path: { user_id: "mia" } };
ok(await server.PATCH("/api/user/{user_id}", { params: mia, body: { timezone: "Europe/Paris" } }));
const { token } = ok(await server.POST("/api/user/{user_id}/tokens", { params: mia, body: {} }));

const phone = connect(token);
const params = { path: { user_id: "me" } };
const fact = ok(
  await phone.POST("/api/user/{user_id}/facts", {
    params,
    body: { category: "constraint", key: "allergy", value: "peanuts" },
  }),
);
assert.equal(fact.value, "peanuts");

const body = { title: "Vitamin D", at: "08:00" };
const commitment = ok(await phone.POST("/api/user/{user_id}/commitments", { params, body }));

const started = ok(
  await phone.POST("/api/user/{user_id}/routine/generate", { params, body: { date: "2099-03-02" } }),
);
const job = ok(await phone.GET("/api/jobs/{id}", { params: { path: { id: started.id } } }));
assert(job.kind === "routines.generate" && job.result && "time_blocks" in job.result);
const tasks = job.result.time_blocks.flatMap((block) => block.tasks);
const task = tasks.find((each) => each.commitment_id === commitment.id);
assert(task);

const checked = ok(
  await phone.POST("/api/plan-items/{id}/check-in", {
    params: { path: { id: task.id } },
    body: { status: "completed" },
  }),
);
assert.equal(checked.check_in?.status, "completed");
assert.equal(checked.safety?.resources.length, undefined);

const done = ok(await phone.GET("/api/plan-items", { params: { query: { is_completed: true } } }));
assert.deepEqual(done.results.map((each) => each.title), ["Vitamin D"]);

const turn = ok(await phone.POST("/api/user/{user_id}/chat", { params, body: { message: "Hello" } }));
assert(turn.result?.text_response.length, turn.error?.detail);

const todo = ok(
  await phone.POST("/api/user/{user_id}/tools/{name}", {
    params: { path: { user_id: "me", name: "task_action" } },
    body: { action: "create", task_text: "Buy tea" },
  }),
);
assert(todo.ok, todo.message);

const usage = ok(await server.GET("/api/usage", { params: { query: { user_id: "mia" } } }));
assert(usage.results.some((row) => row.purpose === "chat" && row.calls > 0));

// @ts-expect-error: the types must refuse what the server does.
const refused = await server.GET("/api/plans", { params: { query: { userid: "mia" } } });
assert.equal(refused.error?.code, "invalid");
console.log("The generated client type-checks and runs.");
