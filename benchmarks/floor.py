"""The floor of training: the seconds inside liblinear, on ready matrices. floor.py STORE

It fits the classifiers of thesis-en on the store's only corpus, one after another, and prints their time.
"""

import sys
import time

from liblinear import liblinear

import srldb
from srldb.systems.linear.training import folds

spent = []


def timed_train(*arguments, train=liblinear.liblinear.train):
    start = time.perf_counter()
    model = train(*arguments)
    spent.append(time.perf_counter() - start)
    return model


if __name__ == "__main__":
    liblinear.liblinear.train = timed_train
    folds.split = lambda data, count: []  # the fits that only calibrate are srldb's own cost
    srldb.open(sys.argv[1]).train(name="floor", features="thesis-en", reranker=False, jobs=1)
    print(sum(spent))
