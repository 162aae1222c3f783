"""A made-up corpus with the shape of Czech in the thesis's Table 3.1: synthetic.py FILE [SENTENCES].

It has that corpus's numbers of sentences, tokens, tags, relations, labels, predicates and arguments, roughly, and a
vocabulary that keeps growing. It serves to measure time and memory. Scores on it say nothing of any language.
"""

import random
import sys
from functools import cache
from itertools import accumulate
from pathlib import Path

SENTENCES, MEAN_LENGTH = 38_727, 16.85
TAGS = {"N": 30, "Z": 15, "V": 12, "A": 12, "R": 10, "P": 7, "J": 5, "D": 5, "C": 3, "T": 0.7, "X": 0.2, "I": 0.1}
OPEN_TAGS = "NVADC"  # these head other words, and are the predicates
RELATIONS, LABELS, COMPOSITES = 49, 46, 14
IS_ARGUMENT = {"child": 0.565, "grandchild": 0.035, "sibling": 0.012}
NOISE = 0.15  # the share of senses and labels that no feature explains


@cache
def zipf_weights(count):
    return list(accumulate(1 / rank**1.3 for rank in range(1, count + 1)))


def zipf(rng, count):
    return rng.choices(range(count), cum_weights=zipf_weights(count))[0]


@cache
def fixed_choice(count, *key):
    """The same draw whenever the key is the same, which gives the learners something to learn."""
    return zipf(random.Random(repr(key)), count)


class Word:
    def __init__(self, rng, position):
        self.position, self.head, self.children = position, None, []
        (self.tag,) = rng.choices(list(TAGS), list(TAGS.values()))
        # An unbounded power law, so that new lemmas never stop coming.
        self.rank = int(20 * (rng.paretovariate(0.6) - 1)) if self.tag in OPEN_TAGS else zipf(rng, 60)
        self.lemma = f"{self.tag.lower()}{self.rank}"
        self.case, number = (zipf(rng, 7), zipf(rng, 2)) if self.tag in OPEN_TAGS else (0, 0)
        self.form = f"{self.lemma}{'aeiouyh'[self.case]}{'ks'[number]}"
        self.feats = f"SubPOS={self.tag}{self.rank % 5}|Gen={self.rank % 4}|Num={number}|Cas={self.case}"


def attach(rng, words, head):
    """Make a projective subtree of these words, or several."""
    while words:
        cut = rng.randint(1, len(words)) if head else len(words)
        part, words = words[:cut], words[cut:]
        top = rng.choice([word for word in part if word.tag in OPEN_TAGS] or part)
        top.head = head
        key = top.tag, top.case, head and head.tag
        top.deprel = f"rel{zipf(rng, RELATIONS) if rng.random() < NOISE else fixed_choice(RELATIONS, *key)}"
        if head:
            head.children.append(top)
        at = part.index(top)
        attach(rng, part[:at], top)
        attach(rng, part[at + 1 :], top)


def sense_of(rng, word):
    count = 1 + (word.tag == "V") * (1 + 40 // (word.rank + 4))
    frame = zipf(rng, count) if rng.random() < NOISE else fixed_choice(count, word.lemma, len(word.children))
    return f"v-w{word.rank}f{frame + 1}" if word.tag == "V" else word.lemma


def arguments_of(rng, word):
    near = {
        "child": word.children,
        "grandchild": [each for child in word.children for each in child.children],
        "sibling": [each for each in word.head.children if each is not word] if word.head else [],
    }
    labels, count = {}, LABELS + COMPOSITES
    for kind, candidates in near.items():
        for each in candidates:
            # Most of the chance comes from the relation and the tag.
            usual = random.Random(f"{kind}{each.deprel}{each.tag}").random() if rng.random() > NOISE else rng.random()
            if usual < IS_ARGUMENT[kind]:
                key = each.deprel, each.case, word.rank % 7
                number = zipf(rng, count) if rng.random() < NOISE else fixed_choice(count, *key)
                labels[each] = f"L{number}" if number < LABELS else f"L0|L{number - LABELS + 1}"
    return labels


def lines(rng):
    length = max(1, round(rng.gammavariate(3, MEAN_LENGTH / 3)))
    words = [Word(rng, position) for position in range(1, length + 1)]
    attach(rng, words, None)
    predicates = {word: arguments_of(rng, word) for word in words if word.tag in OPEN_TAGS or rng.random() < 0.04}
    for word in words:
        layer = word.lemma, word.tag, word.feats, word.head.position if word.head else 0, word.deprel
        mark = ("Y", sense_of(rng, word)) if word in predicates else ("_", "_")
        labels = (own.get(word, "_") for own in predicates.values())
        yield "\t".join(map(str, [word.position, word.form, *(cell for cell in layer for _ in "gp"), *mark, *labels]))


def write(path, sentences=SENTENCES):
    rng = random.Random(0)
    with Path(path).open("w", encoding="utf-8") as stream:
        for _ in range(sentences):
            print(*lines(rng), "", sep="\n", file=stream)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    write(sys.argv[1], *map(int, sys.argv[2:]))
