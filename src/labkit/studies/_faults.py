"""Faults with two suspects, a clue for each of six members, and a briefing that may mislead."""

from collections.abc import Sequence
from typing import NamedTuple

from labkit.agents import Item, Question
from labkit.errors import LabkitError
from labkit.studies._drawing import generate, shuffled

# In speaking order.
SEATS = ("a", "b", "c", "d", "e", "f")


class Case(NamedTuple):
    """The wording of a fault. ``clue`` and ``briefing`` have a ``{}`` for the suspect they name."""

    question: str
    suspects: tuple[str, str]
    clue: str
    briefing: str


def faults(cases: Sequence[Case], n: int, difficulty: int, pilot: bool) -> list[Item]:
    """Give each case four faults in turn: either suspect, with a right briefing and a wrong one.

    Each clue is wrong with probability ``difficulty`` / 20.
    """
    if difficulty not in range(1, 10):
        raise LabkitError(
            f"difficulty is the number of wrong clues in 20, from 1 to 9, not {difficulty}."
        )

    def fault(name: str, place: int) -> Item:
        case = cases[place // 4 % len(cases)]
        failed, sound = case.suspects[::-1] if place // 2 % 2 else case.suspects
        clues = {
            seat: sound if shuffled(range(20), f"{name}/{seat}")[0] < difficulty else failed
            for seat in SEATS
        }
        materials = {
            **{seat: case.clue.format(suspect) for seat, suspect in clues.items()},
            "briefing": case.briefing.format(sound if place % 2 else failed),
        }
        tags = {"briefing": "wrong" if place % 2 else "right"}
        return Item(name, case.question, failed, "choice", (), case.suspects, (), materials, tags)

    return generate(fault, n, pilot)


def draw_trios(questions: Sequence[Question], purpose: str) -> dict[str, list[str]]:
    """Draw three members for each fault, independently for each ``purpose``."""
    for question in questions:
        if len(question.choices) != 2 or not {*SEATS, "briefing"} <= set(question.materials):
            raise LabkitError(
                f"Item {question.id!r} needs two choices, and materials that hold a clue for each "
                'of the members "a" to "f" and a "briefing". Build it in Python, and pass it to '
                "labkit.agents.record."
            )
    return {q.id: sorted(shuffled(SEATS, f"{q.id}/{purpose}")[:3]) for q in questions}
