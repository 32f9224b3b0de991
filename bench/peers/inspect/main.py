# The two kinds of work in ../work, as an Inspect task.
import json
import os

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import get_model
from inspect_ai.scorer import Score, mean, scorer
from inspect_ai.solver import generate, solver

COUNT = int(os.environ["BENCH_SAMPLES"])
DATASET = [Sample(input=f"question {n}", target=f"QUESTION {n}") for n in range(COUNT)]


def served(name):
    return get_model(f"openai-api/bench/{name}", base_url=os.environ["BENCH_URL"], api_key="test")


@scorer(metrics=[mean()])
def judged():
    async def score(state, target):
        reply = await served("judge").generate(f"Score this answer 0 or 1, as JSON: {state.output.completion}")
        return Score(value=json.loads(reply.completion)["score"])

    return score


@solver
def upper_case():
    async def solve(state, generate):
        state.output.completion = state.input_text.upper()
        return state

    return solve


def code_scorer(name, check):
    @scorer(metrics=[mean()], name=name)
    def make():
        async def score(state, target):
            return Score(value=int(check(state.output.completion, target.text)))

        return score

    return make()


@task
def bench():
    if os.environ["BENCH_WORK"] == "model":
        return Task(dataset=DATASET, solver=generate(), scorer=judged(), model=served("subject"))
    scorers = [
        code_scorer("exact", lambda output, expected: output == expected),
        code_scorer("short", lambda output, _: len(output) < 40),
        code_scorer("numbered", lambda output, _: output[-1].isdigit()),
    ]
    return Task(dataset=DATASET, solver=upper_case(), scorer=scorers, model="none/none")
