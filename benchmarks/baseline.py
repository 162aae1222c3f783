"""The script that one would write without srldb: a feature dict per token, and scikit-learn.

    baseline.py train CORPUS MODEL
    baseline.py label CORPUS MODEL OUTPUT

It reads the English layout of UP 1.0. The template names of thesis-en, the solvers and the costs are srldb's,
so that a comparison measures the machinery. Training prints the seconds that reading and features took, as JSON.
"""

import json
import pickle
import sys
import time
from collections import Counter, defaultdict
from contextlib import contextmanager
from functools import cached_property
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.svm import LinearSVC

from srldb.features.sets import built_in_sets
from srldb.systems.linear.options import Options

FEATURES = built_in_sets()["thesis-en"]
OPTIONS = Options().resolved(FEATURES)
TEMPLATES = {
    (stage, group): [(name, name.split("+")) for name in names]
    for stage in ("pd", "ai", "ac")
    for group, names in FEATURES.groups(stage).items()
}
EMPTY = ("", "_", "-")
SECONDS = Counter()


@contextmanager
def timed(step):
    start = time.perf_counter()
    yield
    SECONDS[step] += time.perf_counter() - start


class Word:
    def __init__(self, cells):
        self.cells = cells
        self.position, self.form, self.lemma, self.deprel = int(cells[0]), cells[1], cells[2], cells[7]
        self.pos = cells[3] if cells[4] == "_" else cells[4]
        self.sense = cells[10] if len(cells) > 10 and cells[10] not in EMPTY else None
        self.parent, self.children, self.arguments = None, [], {}

    @cached_property
    def ancestors(self):
        return [self, *self.parent.ancestors] if self.parent else [self]

    @cached_property
    def as_predicate(self):
        return {
            "PredWord": self.form,
            "PredLemma": self.lemma,
            "PredPOS": self.pos,
            "PredDeprel": self.deprel,
            "PredParentWord": self.parent.form,
            "PredParentPOS": self.parent.pos,
            "DepSubCat": "+".join(child.deprel for child in self.children),
            "ChildDepSet": [child.deprel for child in self.children],
            "ChildWordSet": [child.form for child in self.children],
            "ChildPOSSet": [child.pos for child in self.children],
        }

    @cached_property
    def as_argument(self):
        siblings = self.parent.children
        at = siblings.index(self)
        neighbours = {
            "Arg": [self],
            "Left": [child for child in self.children[:1] if child.position < self.position],
            "Right": [child for child in self.children[-1:] if child.position > self.position],
            "LeftSibling": siblings[:at][-1:],
            "RightSibling": siblings[at + 1 : at + 2],
        }
        values = {"ArgDeprel": self.deprel}
        for name, found in neighbours.items():
            values[f"{name}Word"], values[f"{name}POS"] = (found[0].form, found[0].pos) if found else ("", "")
        return values


def read(path):
    sentences = []
    for block in Path(path).read_text("utf-8").strip("\n").split("\n\n"):
        rows = [line.split("\t") for line in block.split("\n")]
        words = [Word(cells) for cells in rows if cells[0].isdecimal()]
        nodes = [Word(["0", "", "", "ROOT", "_", "", "", ""]), *words]
        predicates = [word for word in words if word.sense]
        for word in words:
            word.parent = nodes[int(word.cells[6])]
            word.parent.children.append(word)
            for predicate, label in zip(predicates, word.cells[11:], strict=False):
                if label not in (*EMPTY, "V"):
                    predicate.arguments[word] = label
        sentences.append(words)
    return sentences


def path_values(predicate, argument):
    top = next(word for word in predicate.ancestors if word in argument.ancestors)
    up = predicate.ancestors[: predicate.ancestors.index(top)]
    down = argument.ancestors[: argument.ancestors.index(top)][::-1]
    side = "Before" if argument.position < predicate.position else "On" if argument is predicate else "After"
    return {
        "DeprelPath": "".join([f"{w.deprel}↑" for w in up] + [f"{w.deprel}↓" for w in down]),
        "POSPath": "".join([f"{w.pos}↑" for w in up] + [top.pos] + [f"↓{w.pos}" for w in down]),
        "Position": side,
    }


def features(templates, predicate, argument):
    values = predicate.as_predicate
    if argument:
        values = {**values, **argument.as_argument, **path_values(predicate, argument), "Sense": predicate.sense}
    found = {}
    for name, parts in templates:
        own = [values[part] for part in parts]
        sets = [isinstance(value, list) for value in own]
        if all(sets):  # sets over the children pair up child by child
            combinations = zip(*own, strict=True)
        elif any(sets):
            combinations = product(*(value if isinstance(value, list) else [value] for value in own))
        else:
            combinations = [own]
        for combination in combinations:
            found[f"{name}={' & '.join(combination)}"] = 1
    return found


class Classifier:
    def __init__(self, stage, group, examples):
        self.templates, self.svm = TEMPLATES[stage, group], None
        labels = [label for _, _, label in examples]
        self.only_label, count = labels[0], len(set(labels))
        if count > 1:
            self.vectorizer = DictVectorizer(sort=False)
            with timed("features"):
                matrix = self.vectorizer.fit_transform(features(self.templates, *each[:2]) for each in examples)
            matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
            kind = "ovr" if count == 2 else "crammer_singer"
            # 0.1 is liblinear's own tolerance for these solvers; scikit-learn's default is far slower.
            self.svm = LinearSVC(C=OPTIONS.cost(stage), multi_class=kind, dual=True, tol=0.1, random_state=0)
            self.svm.fit(matrix, labels)
            if count > 2:
                self.svm.sparsify()

    def predict(self, pairs):
        if not self.svm:
            return [self.only_label] * len(pairs)
        return self.svm.predict(self.vectorizer.transform(features(self.templates, *pair) for pair in pairs)).tolist()


def keys(stage, predicate):
    """The classifiers that serve a predicate: that of its POS group, and then the fallback."""
    groups = [predicate.pos[0], "*"] if (stage, predicate.pos[0]) in TEMPLATES else ["*"]
    return [(stage, group, predicate.lemma if stage == "pd" else "") for group in groups]


def train(corpus, model_file):
    examples = defaultdict(list)
    with timed("reading"):
        sentences = read(corpus)
    for words in sentences:
        for predicate in (word for word in words if word.sense):
            stages = {
                "pd": [(predicate, None, predicate.sense)],
                "ai": [(predicate, word, word in predicate.arguments) for word in words],
                "ac": [(predicate, word, label) for word, label in predicate.arguments.items()],
            }
            for stage, own in stages.items():
                for key in keys(stage, predicate):
                    examples[key] += own
    model = {key: Classifier(*key[:2], own) for key, own in examples.items() if own}
    Path(model_file).write_bytes(pickle.dumps(model))
    print(json.dumps(SECONDS))


def predict(model, stage, pairs):
    """The answer for each pair that has a classifier, with one call per classifier."""
    batches = defaultdict(list)
    for pair in pairs:
        if key := next((key for key in keys(stage, pair[0]) if key in model), None):
            batches[key].append(pair)
    return {
        pair: answer for key, own in batches.items() for pair, answer in zip(own, model[key].predict(own), strict=True)
    }


def label(corpus, model_file, output):
    model, sentences = pickle.loads(Path(model_file).read_bytes()), read(corpus)
    marked = [(word, words) for words in sentences for word in words if word.sense]
    senses = predict(model, "pd", [(predicate, None) for predicate, _ in marked])
    for predicate, _ in marked:
        predicate.sense = senses.get((predicate, None), f"{predicate.lemma}.01")
    found = predict(model, "ai", [(predicate, word) for predicate, words in marked for word in words])
    labels = predict(model, "ac", [pair for pair, is_argument in found.items() if is_argument])
    with Path(output).open("w", encoding="utf-8") as stream:
        for words in sentences:
            predicates = [word for word in words if word.sense]
            for word in words:
                cells = [labels.get((each, word), "V" if each is word else "_") for each in predicates]
                print(*word.cells[:10], word.sense or "_", *cells, sep="\t", file=stream)
            print(file=stream)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["train", corpus, model_file]:
            train(corpus, model_file)
        case ["label", corpus, model_file, output]:
            label(corpus, model_file, output)
        case _:
            sys.exit(__doc__)
