"""A small English corpus for the demo. A language model wrote and labelled it: it is no benchmark."""

from pathlib import Path

SAMPLE = Path(__file__).with_name("sample.conllu")
