"""Formatting counts for messages."""


def count_of(count: int, singular: str, plural: str | None = None) -> str:
    """Format a count with its noun, such as "1 sentence" or "2,000 sentences"."""
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"
