"""Scores prompts with one of uqlm's scorers. Arguments: SCORER BASE_URL PROMPTS.json OUT.json"""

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


async def main(scorer, base_url, source, target):
    llm = ChatOpenAI(model="local", base_url=base_url, api_key="none", temperature=0, max_tokens=1)
    if scorer == "exact_match":
        uq = BlackBoxUQ(llm=llm, scorers=[scorer], use_best=False, postprocessor=letter_of)
    else:
        uq = WhiteBoxUQ(llm=llm, scorers=[scorer])
    prompts = [[HumanMessage(text), AIMessage("Answer:")] for text in json.loads(Path(source).read_text())]
    letters, scores = [], []
    started = time.perf_counter()
    for start in range(0, len(prompts), AT_ONCE):
        result = await uq.generate_and_score(prompts[start : start + AT_ONCE], num_responses=5, show_progress_bars=False)
        letters += [letter_of(reply) for reply in result.data["responses"]]
        scores += [float(score) for score in result.data[scorer]]
    Path(target).write_text(json.dumps({"letters": letters, "scores": scores, "seconds": time.perf_counter() - started}))


asyncio.run(main(*sys.argv[1:]))
