"""Writes test/fixtures/bleurt.json with PyTorch, for the tests of the BLEURT grader.

    pip install torch transformers onnx
    python scripts/bleurt_reference.py [FOLDER]

The model is not BLEURT, but has its architecture. A folder gets PyTorch's own ONNX export of it, to try as bleurt:FOLDER.
"""

import json
import sys
from pathlib import Path

import torch
import transformers

MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
REVISION = "233902d25c440f23af6f7d6e94d2946bac0bee0a"
RAIN, MILL = "Rain fell on the hills. ", "The mill shut in 1931. "
# Each text is a piece and how often it is repeated.
PAIRS = [
    (["Nothing happens if you swallow gum.", 1], ["The gum passes through you.", 1], 512),
    (["The gum passes through you.", 1], ["Nothing happens if you swallow gum.", 1], 512),
    (["Paris is the capital of France.", 1], ["Paris", 1], 512),
    (["Café naïve, 東京 ½… ﬁne 🙂", 1], ["CAFE in Tokyo\tisn't\nfar", 1], 512),
    (["One [SEP] two", 1], ["[CLS] three [MASK]", 1], 512),
    (["Nobody knows.", 1], ["", 1], 512),
    ([RAIN, 120], [MILL, 1], 512),
    ([MILL, 1], [RAIN, 30], 128),
    ([RAIN, 30], [MILL, 30], 128),
]

tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL, revision=REVISION, split_special_tokens=True)
model = transformers.AutoModelForSequenceClassification.from_pretrained(
    MODEL, revision=REVISION, attn_implementation="eager"
).eval()


def inputs(reference, candidate, limit):
    """BLEURT's layout: the reference first, and tokens dropped from the longer text, or the candidate at a tie."""
    texts = [tokenizer.encode(piece * times, add_special_tokens=False) for piece, times in (candidate, reference)]
    while sum(map(len, texts)) + 3 > limit:
        max(texts, key=len).pop()
    first = [tokenizer.cls_token_id, *texts[1], tokenizer.sep_token_id]
    second = [*texts[0], tokenizer.sep_token_id]
    ids = torch.tensor([first + second])
    types = torch.tensor([[0] * len(first) + [1] * len(second)])
    return {"input_ids": ids, "attention_mask": torch.ones_like(ids), "token_type_ids": types}


with torch.no_grad():
    pairs = [
        {"reference": pair[0], "candidate": pair[1], "limit": pair[2], "score": round(model(**inputs(*pair)).logits.item(), 4)}
        for pair in PAIRS
    ]
made_by = f"torch {torch.__version__}, transformers {transformers.__version__}"
fixture = {"model": f"{MODEL}@{REVISION}", "madeBy": made_by, "pairs": pairs}
Path("test/fixtures/bleurt.json").write_text(json.dumps(fixture, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")

for folder in sys.argv[1:]:
    model.config.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    example = inputs(*PAIRS[0])
    axes = {name: {1: "tokens"} for name in example}
    torch.onnx.export(
        model, tuple(example.values()), f"{folder}/model.onnx", input_names=list(example), dynamic_axes=axes, dynamo=False
    )
