"""Prints outcomes as Markdown tables."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

from cases import Outcome

# The bands are those of daemon/ranking/rules.rs: medium from 30%, and high from 80%.
CHANCES = (0, 0.15, 0.3, 0.5, 0.8, 1.01)
HEADINGS = ["bugs", "acc@1", "acc@3", "acc@5", "acc@10", *(f"from {least:.0%}" for least in CHANCES[:-1])]


def row(cells: Iterable[str]) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def accuracy(ranks: Iterable[int | None], places: Sequence[int] = (1, 3, 5, 10)) -> list[str]:
    found = [place for place in ranks if place is not None]
    return [str(sum(place <= within for place in found)) for within in places]


def share(hits: Sequence[bool]) -> str:
    return f"{sum(hits)} of {len(hits)} ({sum(hits) / len(hits):.0%})" if hits else "none"


def summary(title: str, outcomes: Sequence[Outcome]) -> None:
    """With how often the first suspect is right, by the chance that it was given."""
    bands = (share([it.rank == 1 for it in outcomes if low <= it.chance < high]) for low, high in pairwise(CHANCES))
    row([title, str(len(outcomes)), *accuracy(it.rank for it in outcomes), *bands])


def summaries(title: str, outcomes: Sequence[Outcome], by: Callable[[Outcome], str]) -> None:
    for key in sorted(set(map(by, outcomes))):
        summary(f"{title}, {key}", [it for it in outcomes if by(it) == key])


def lines(title: str, outcomes: Sequence[Outcome]) -> str:
    known = [it.lines for it in outcomes if it.lines]
    first, among = share([own[0] for own in known]), share([any(own) for own in known])
    return f"{title}: a wrong line is first in {first}, and among {sum(map(len, known))} lines to read in {among}"


def lines_and_groups(title: str, outcomes: Sequence[Outcome]) -> list[str]:
    return [
        lines(f"{title}, undone", [it for it in outcomes if it.kind == "undone"]),
        lines(f"{title}, slips", [it for it in outcomes if it.kind != "undone"]),
        f"{title}: split in {share([it.groups > 1 for it in outcomes])}",
    ]
