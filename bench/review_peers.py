"""Runs the peers of the recall and margin benchmarks. It reads its rows from standard input, and prints one line of JSON."""
import json
import sys

import numpy as np

RECALL, RISK = 0.9, 0.1


def buscar(members, next_rows):
    """Reads ten rows at a time until buscarpy's test says to stop."""
    from buscarpy import calculate_h0

    read = []
    while len(read) < len(members):
        read += next_rows(read)
        if len(read) < len(members) and members[read].sum() > 0:
            chance = calculate_h0(members[read], len(members), recall_target=RECALL)
            if chance is not None and chance < RISK:
                break
    return {"read": len(read) / len(members), "recall": members[read].sum() / members.sum()}


def by_score(scores):
    order = np.argsort(-scores).tolist()
    return lambda read: order[len(read) : len(read) + 10]


def by_learning(scores, members, vectors):
    """Screening tools retrain as they go. This one sees the model's score beside the words, every 50 rows."""
    from sklearn.linear_model import LogisticRegression

    waiting = []

    def next_rows(read):
        if not waiting:
            chances = scores
            if 0 < members[read].sum() < len(read):
                model = LogisticRegression(C=10, class_weight="balanced", solver="liblinear")
                chances = model.fit(vectors[read], members[read]).decision_function(vectors) + 2 * scores
            done = set(read)
            waiting.extend([row for row in np.argsort(-chances).tolist() if row not in done][:50])
        return [waiting.pop(0) for _ in range(min(10, len(waiting)))]

    return next_rows


def bargain(scores, members, budget, seed):
    """A reviewer confirms what it returns, so its reading is that and its sample."""
    from BARGAIN.models.AbstractModels import Oracle, Proxy
    from BARGAIN.process.BARGAIN_R import BARGAIN_R

    asked = set()

    class Scores(Proxy):
        def proxy_func(self, row):
            return 1, scores[int(row)]

    class Labels(Oracle):
        def oracle_func(self, row, _):
            asked.add(int(row))
            return bool(members[int(row)]), members[int(row)]

    search = BARGAIN_R(Scores(verbose=False), Labels(verbose=False), delta=RISK, target=RECALL, budget=budget, seed=seed)
    read = list({int(row) for row in search.process(list(range(len(members))))} | asked)
    return {"read": len(read) / len(members), "recall": members[read].sum() / members.sum()}


def recall(texts, scores, members, seeds):
    from scipy.sparse import hstack
    from sklearn.feature_extraction.text import TfidfVectorizer

    scores, members = np.array(scores, dtype=float), np.array(members)
    vectors = hstack([TfidfVectorizer(sublinear_tf=True).fit_transform(texts), scores[:, None]]).tocsr()
    # Each seed breaks the ties in its own way.
    jittered = [0.999 * scores + 1e-4 * np.random.default_rng(seed).random(len(scores)) for seed in range(seeds)]
    budgets = [
        [bargain(one, members, int(share * len(members)), seed) for seed, one in enumerate(jittered)]
        for share in (0.05, 0.1, 0.2, 0.4)
    ]
    return {
        "buscarpy": [buscar(members, by_score(one)) for one in jittered],
        "buscarpy, with a learned ranking": [buscar(members, by_learning(one, members, vectors)) for one in jittered],
        "BARGAIN, at its best budget": min(budgets, key=lambda runs: sum(run["read"] for run in runs)),
    }


def margin(answers, golds, width, runs):
    """The fewest labels whose intervals are, on average, no wider than `width`."""
    from ppi_py import ppi_mean_ci

    answers, golds = np.array(answers, dtype=float), np.array(golds, dtype=float)

    def intervals(labels, count):
        orders = (np.random.default_rng(seed).permutation(len(golds)) for seed in range(count))
        ends = [ppi_mean_ci(golds[o[:labels]], answers[o[:labels]], answers[o[labels:]], alpha=RISK) for o in orders]
        return np.array(ends).reshape(count, 2)

    labels = 50
    while labels < len(golds) / 2 and np.diff(intervals(labels, 100)).mean() > width:
        labels += 10
    ends = intervals(labels, runs)
    covered = ((ends[:, 0] <= golds.mean()) & (golds.mean() <= ends[:, 1])).mean()
    return {"labels": labels, "width": np.diff(ends).mean(), "covered": covered}


print(json.dumps({"recall": recall, "margin": margin}[sys.argv[1]](**json.load(sys.stdin))))
