"""What a command's process does first, to fail at a chosen point. That process cannot import a test module."""

import os
import resource
import signal
import sys
from itertools import count

from srldb.bulk import inputs
from srldb.bulk.outputs import Folder
from srldb.store import query
from srldb.store.database import Database
from srldb.systems.linear.crf import crfsuite
from srldb.systems.linear.training import liblinear


def kill_at(step):
    """Kill this process before its Nth call to DuckDB or the file system in a writing session; at 0, count them."""
    steps, session = count(1), Database.session

    def watch(frame, event, function):
        if event == "c_call" and function.__name__ in ("execute", "commit", "close", "replace", "fsync", "rmdir"):
            if isinstance(function.__self__, str):
                return
            number = next(steps)
            if number == step:
                os.kill(os.getpid(), signal.SIGKILL)
            if not step:
                os.write(2, b"step\n")

    def watched(self, file, *, read_only, **options):
        if not read_only:
            sys.setprofile(watch)
        return session(self, file, read_only=read_only, **options)

    Database.session = watched


def limit_files(size, action):
    """A write past this size fails, as on a full disk, or with SIG_DFL kills the process in the middle of it."""
    signal.signal(signal.SIGXFSZ, action)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def be_patient():
    Database.__init__.__defaults__ = (60,)


def endless_fit():
    """Says on standard error that a fit has begun, and makes it one that never leaves C."""
    train = liblinear.c.liblinear.train

    def stuck(*arguments):
        os.write(2, b"busy")
        while True:
            liblinear.c.liblinear.sleep(1000) if train(*arguments) else None

    liblinear.c.liblinear.train = stuck


def endless_crf():
    def stuck(self, message):
        if message.startswith("***** Iteration #"):
            os.write(2, b"busy")
            signal.pause()

    crfsuite._Trainer.message = stuck


def announce_query():
    check = query.require_query
    query.require_query = lambda sql: (check(sql), os.write(2, b"busy"))


def on_a_terminal():
    os.environ["TERM"] = "xterm"
    endless_fit()


def die_within_the_third_file():
    inputs.PART_TOKENS, add = 40, Folder.add

    def add_and_die(self, done):
        add(self, done)
        if done.input == 2:
            os.kill(os.getpid(), signal.SIGKILL)

    Folder.add = add_and_die
