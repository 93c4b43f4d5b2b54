"""Scores prompts with two of uqlm's scorers. Arguments: BASE_URL PROMPTS.json OUT.json"""

import asyncio
import json
import os
import re
import sys
import time
from pathlib import Path

os.environ["HF_HUB_OFFLINE"] = "1"

from langchain_core.messages import AIMessage, HumanMessage
from langchain_openai import ChatOpenAI
from uqlm import BlackBoxUQ, WhiteBoxUQ

# uqlm sends all that it is given at once, and the last of a long queue would time out.
AT_ONCE = 10


def letter_of(reply):
    match = re.search(r"\b[A-Z]\b", reply.removeprefix("Answer:"))
    return match.group() if match else ""


async def main(base_url, source, target):
    def client():
        return ChatOpenAI(model="local", base_url=base_url, api_key="none", temperature=0, max_tokens=1)

    # Exact match goes first on each batch, so only its time includes computing the prompts.
    scorers = {
        "exact_match": BlackBoxUQ(llm=client(), scorers=["exact_match"], use_best=False, postprocessor=letter_of),
        "sequence_probability": WhiteBoxUQ(llm=client(), scorers=["sequence_probability"]),
    }
    prompts = [[HumanMessage(text), AIMessage("Answer:")] for text in json.loads(Path(source).read_text())]
    found = {name: {"letters": [], "scores": [], "seconds": 0} for name in scorers}
    for start in range(0, len(prompts), AT_ONCE):
        for name, uq in scorers.items():
            started = time.perf_counter()
            result = await uq.generate_and_score(prompts[start : start + AT_ONCE], num_responses=5, show_progress_bars=False)
            found[name]["seconds"] += time.perf_counter() - started
            found[name]["letters"] += [letter_of(reply) for reply in result.data["responses"]]
            found[name]["scores"] += [float(score) for score in result.data[name]]
    Path(target).write_text(json.dumps(found))


asyncio.run(main(*sys.argv[1:]))
