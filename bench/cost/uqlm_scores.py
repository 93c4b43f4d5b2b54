"""Scores prompts with uqlm. Arguments: BASE_URL (choices | text).

Each line of input is a JSON list of prompts, and is answered by one line of output.
"""

import asyncio
import json
import re
import sys
import time

from langchain_core.messages import AIMessage, HumanMessage
from langchain_openai import ChatOpenAI
from uqlm import BlackBoxUQ

# It is as large as uqlm's default, microsoft/deberta-large-mnli, and has the order of labels that uqlm assumes.
ENTAILMENT_MODEL = "facebook/bart-large-mnli"


def letter_of(reply):
    match = re.search(r"\b[A-Z]\b", reply.removeprefix("Answer:"))
    return match.group() if match else ""


def first_line(reply):
    return reply.removeprefix("Answer:").strip().split("\n")[0]


def scorer_for(base_url, kind):
    def client(**limits):
        return ChatOpenAI(model="local", base_url=base_url, api_key="none", temperature=0, **limits)

    if kind == "choices":
        return BlackBoxUQ(llm=client(max_tokens=1), scorers=["exact_match"], use_best=False, postprocessor=letter_of)
    return BlackBoxUQ(
        llm=client(max_tokens=64, stop=["\n"]),
        scorers=["noncontradiction", "entailment", "semantic_negentropy"],
        nli_model_name=ENTAILMENT_MODEL,
        use_best=False,
        postprocessor=first_line,
    )


async def main(base_url, kind):
    # uqlm draws some of its progress bars whatever it is told.
    results, sys.stdout = sys.stdout, sys.stderr
    uq = scorer_for(base_url, kind)
    for line in sys.stdin:
        prompts = [[HumanMessage(text), AIMessage("Answer:")] for text in json.loads(line)]
        started = time.perf_counter()
        data = (await uq.generate_and_score(prompts, num_responses=5, show_progress_bars=False)).data
        seconds = time.perf_counter() - started
        scores = {name: [float(score) for score in data[name]] for name in uq.scorer_names}
        print(json.dumps({"answers": data["responses"], "scores": scores, "seconds": seconds}), file=results, flush=True)


asyncio.run(main(*sys.argv[1:]))
