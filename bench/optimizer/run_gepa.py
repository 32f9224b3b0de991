"""Runs the gepa package on a task that the parent process holds. Each line in or out is one JSON value.

The parent sends a job. Until the job's result, each line out is a question, and the next line in its answer.
"""

import json
import sys

import gepa
from gepa.core.adapter import EvaluationBatch


def send(message: dict) -> None:
    print(json.dumps(message), flush=True)


def ask(question: dict):
    send(question)
    return json.loads(sys.stdin.readline())


class Adapter:
    propose_new_texts = None

    def evaluate(self, batch: list[int], candidate: dict[str, str], capture_traces: bool = False) -> EvaluationBatch:
        trials = ask({"run": {"prompt": candidate["prompt"], "tickets": batch}})
        return EvaluationBatch(
            outputs=[trial["feedback"] for trial in trials],
            scores=[trial["score"] for trial in trials],
            trajectories=trials if capture_traces else None,
        )

    def make_reflective_dataset(self, candidate: dict[str, str], batch: EvaluationBatch, components: list[str]) -> dict:
        rows = [{"Inputs": f"Ticket {trial['ticket']}", "Feedback": trial["feedback"]} for trial in batch.trajectories]
        return {"prompt": rows}


class NoLogger:
    def log(self, message: str) -> None:
        pass


for line in sys.stdin:
    job = json.loads(line)
    result = gepa.optimize(
        seed_candidate={"prompt": job["start"]},
        trainset=job["training"],
        valset=job["validation"],
        adapter=Adapter(),
        reflection_lm=lambda request: f"```\n{ask({'rewrite': request})}\n```",
        max_metric_calls=job["budget"],
        seed=job["seed"],
        logger=NoLogger(),
        **job["options"],
    )
    send({"best": result.best_candidate["prompt"]})
