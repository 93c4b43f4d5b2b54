"""Runs BARGAIN at 5% error and 90% certainty, and prints the unread share of each run for each ranking that it is given.

BARGAIN leaves the ranking to its user. It gets the model's own confidence, and a logistic regression over all that howsure
sees: character n-grams, embeddings, the model's answer and its confidence. The rows that teach the regression count as read,
and the others may use up all the error.
"""
import json
import sys
import warnings

import numpy as np
from BARGAIN.models.AbstractModels import Oracle, Proxy
from BARGAIN.process.BARGAIN_A import BARGAIN_A
from scipy.sparse import csr_matrix, hstack
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

ERROR, RISK = 0.05, 0.1
warnings.simplefilter("ignore")

given = json.load(sys.stdin)
rows = given["rows"]
golds = np.array([row["gold"] for row in rows])
answers = np.array([row.get("answer") or "" for row in rows])
confidences = np.array([0 if not answer else row.get("confidence") or 0.5 for row, answer in zip(rows, answers)])


def unread(places, guesses, scores, seed):
    # The seed breaks the ties, since some files are sorted by their labels.
    scores = scores + 1e-9 * np.random.default_rng(seed).random(len(places))

    class Guesses(Proxy):
        def get_preds_and_scores(self, indexes, _):
            return guesses[indexes], scores[indexes]

    class Labels(Oracle):
        def is_answer_correct(self, indexes, _, guessed):
            return golds[places[indexes]] == guessed

        def get_pred(self, records, _):
            return golds[places[records]]

    target = 1 - ERROR * len(rows) / len(places)
    search = BARGAIN_A(Guesses(), Labels(), target=target, delta=RISK, verbose=False, seed=seed)
    _, is_read = search.process(list(range(len(places))), return_oracle_usage=True)
    return (len(places) - sum(is_read)) / len(rows)


ngrams = TfidfVectorizer(analyzer="char", ngram_range=(3, 4), sublinear_tf=True, max_features=10_000)
said = [{answer: 0.5, f"{answer}, sure": 0.5 * sure} for answer, sure in zip(answers, confidences)]
embeddings = np.fromfile(given["path"], dtype=np.float32).reshape(len(rows), -1)
parts = [ngrams.fit_transform(row["question"] for row in rows), DictVectorizer().fit_transform(said), csr_matrix(embeddings)]
vectors = hstack(parts).tocsr().astype(np.float32)


def with_regression(share, seed):
    taught, places = np.split(np.random.default_rng(seed).permutation(len(rows)), [int(share * len(rows))])
    if len(set(golds[taught])) < 2:
        return 0
    model = LogisticRegression(C=10).fit(vectors[taught], golds[taught])
    chances = model.predict_proba(vectors[places])
    return unread(places, model.classes_[chances.argmax(axis=1)], chances.max(axis=1), seed)


seeds = range(given["seeds"])
runs = {f"regression on {share:.0%}": [with_regression(share, seed) for seed in seeds] for share in (0.05, 0.15)}
if any(answers):
    runs["own confidence"] = [unread(np.arange(len(rows)), answers, confidences, seed) for seed in seeds]
print(json.dumps(runs))
