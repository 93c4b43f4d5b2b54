"""Times PyTorch on pairs of texts, and prints JSON. Arguments: MODEL THREADS PAIRS.json"""

import json
import sys
import time
from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

name, threads, source = sys.argv[1:]
torch.set_num_threads(int(threads))
tokenizer = AutoTokenizer.from_pretrained(name)
model = AutoModelForSequenceClassification.from_pretrained(name, dtype=torch.float32).eval()
order = [model.config.label2id[label] for label in ("entailment", "neutral", "contradiction")]
pairs = [(pair["premise"], pair["claim"]) for pair in json.loads(Path(source).read_text())]


@torch.inference_mode()
def classify(some, size):
    started = time.perf_counter()
    chances = []
    for start in range(0, len(some), size):
        inputs = tokenizer(some[start : start + size], padding=True, return_tensors="pt")
        chances += model(**inputs).logits.softmax(-1)[:, order].tolist()
    return time.perf_counter() - started, chances


classify(pairs[:1], 1)
alone, chances = classify(pairs, 1)
batched, _ = classify(sorted(pairs, key=lambda pair: len("".join(pair))), 16)
print(json.dumps({"alone": alone, "batched": batched, "chances": chances}))
