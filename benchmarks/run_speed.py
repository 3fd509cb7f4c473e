"""A run's time against the model's own, with a scripted model that takes 1 s a call.

python -m benchmarks.run_speed
"""

import time

from benchmarks.harness import topic_seed as api
from benchmarks.harness.scripted_model import ScriptedModel
from benchmarks.harness.server import installation, serving

DOCUMENTS = 160
CONCURRENCY = 16
ANSWER = {"relevant": True, "COACHING": "Positive", "evidence": [1]}


def main() -> None:
    ideal = DOCUMENTS / CONCURRENCY
    with (
        ScriptedModel(ANSWER, delay=1) as model,
        installation(**model.env, HOLISTIC_LLM_CONCURRENCY=str(CONCURRENCY)) as env,
        serving(env) as server,
    ):
        seed = api.store(server, api.topic_seed("coaching", ["coach"]))
        for subjects in (1, 40):
            rows = (
                {"subject": n % subjects, "text": f"My coach helped, in week {n} of {subjects}."}
                for n in range(DOCUMENTS)
            )
            dataset = api.upload(server, api.json_lines(rows))["id"]
            started = time.perf_counter()
            calls = api.run(server, seed, dataset, early_stop="off")["model_calls"]
            seconds = time.perf_counter() - started
            print(
                f"{subjects} subject(s), {calls} calls: {seconds:.1f} s, "
                f"{seconds / ideal:.2f} times the model's own {ideal:g} s (target 1.5)"
            )


if __name__ == "__main__":
    main()
