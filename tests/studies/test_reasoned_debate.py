"""Agents read each other's working, the arms share blind votes, and the tool gives each term."""

import re

import pytest

from labkit import LabkitError, agents, studies

STUDY = studies.find_study("reasoned-debate")
MODELS = {"main": "first", "other": "second"}
(ITEM,) = STUDY.items(n=1)


class Worker:
    """Works each sum as a hosted model might write it. The second family is 10 out in a product."""

    name = "test"

    def complete(self, requests):
        for request in requests:
            terms = re.match(r"What is (.*)\?", request.prompt)[1].split(" + ")
            if request.form.startswith("Calculator"):
                yield request, agents.Reply(f"Calculator: {' + '.join(terms)} =")
                continue
            left, right = eval(terms[0]) + 10 * (request.model == "second"), eval(terms[1])
            working = f"**Reason:** {terms[0]} = {left}; {terms[1]} = {right}"
            yield request, agents.Reply(f"{working}\nAnswer: {left + right:,}\nConfidence: 90%")


@pytest.fixture
def calls(tmp_path):
    return agents.record(STUDY, [ITEM], Worker(), tmp_path / "run.jsonl", models=MODELS).calls


def test_the_key_is_the_sum_and_no_item_is_repeated_or_was_piloted():
    items = [*STUDY.items(), *STUDY.items(pilot=True)]
    assert all(int(item.answer) == eval(item.question[8:-1]) for item in items)
    assert len({item.question for item in items}) == len(items)


def test_a_difficulty_that_leaves_no_factors_is_refused():
    with pytest.raises(LabkitError, match="from 3 to 50"):
        STUDY.items(difficulty=2)


def test_only_the_newcomer_casts_a_new_blind_vote_in_the_mixed_team(calls):
    # Two rounds of three, four more votes, one vote and a round, and three requests and two rounds.
    assert calls.groupby("arm").size().to_dict() == {
        "one": 6,
        "more": 4,
        "mixed": 4,
        "mixed+tool": 9,
    }
    assert calls.query("arm == 'mixed' and round == 0").model.tolist() == ["second"]


def test_each_debater_reads_the_working_behind_a_wrong_answer(calls):
    first = ITEM.question[8:].split(" + ")[0]
    slip = f"{int(ITEM.answer) + 10} ({first} = {eval(first) + 10};"
    second_round = calls.query("round == 1")
    assert (
        second_round.query("arm == 'mixed'").prompt.str.count(re.escape(slip)).tolist() == [1] * 3
    )
    assert not second_round.query("arm == 'one'").prompt.str.contains(slip, regex=False).any()


def test_the_calculator_gives_each_term_in_both_rounds(calls):
    terms = ITEM.question[8:-1].split(" + ")
    note = "Calculator result: " + "; ".join(f"{term} = {eval(term)}" for term in terms)
    told = calls[calls.prompt.str.endswith(note)]
    assert told.groupby(["arm", "round"]).size().to_dict() == {
        ("mixed+tool", 0): 3,
        ("mixed+tool", 1): 3,
    }
