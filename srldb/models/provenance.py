"""The credits and licences of a model's training data. They are kept in its file, so that they travel with it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Source:
    """A published resource that a model learnt from."""

    title: str
    creators: str
    licence: str
    url: str


@dataclass(frozen=True)
class Provenance:
    sources: list[Source]
    limits: list[str]  # what a user of the model should know about this data
    altered: list[str]  # the published files for which something else was used
    command: str | None  # the `srldb setup` that made this model; None for one made from such a model
    complete: bool = True  # false if the model also learnt from data that `sources` does not cover

    @classmethod
    def inherited(cls, parents: list["Provenance"], *, with_other_data: bool) -> "Provenance":
        return cls(
            [*dict.fromkeys(source for each in parents for source in each.sources)],
            [*dict.fromkeys(limit for each in parents for limit in each.limits)],
            [*dict.fromkeys(file for each in parents for file in each.altered)],
            None,
            not with_other_data and all(each.complete for each in parents),
        )
