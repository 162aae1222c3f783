"""Dividing a long list into numbered pages."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import HTTPException, Query

PageNumber = Annotated[int, Query(ge=1)]


@dataclass(frozen=True)
class Page:
    number: int  # from 1
    size: int
    total: int  # items on all pages

    def __post_init__(self) -> None:
        if self.number > self.last:
            raise HTTPException(404, f"There is no page {self.number:,}. The last is {self.last:,}.")

    @property
    def last(self) -> int:
        return max(-(-self.total // self.size), 1)

    @property
    def start(self) -> int:
        return (self.number - 1) * self.size

    @property
    def stop(self) -> int:
        return min(self.start + self.size, self.total)
