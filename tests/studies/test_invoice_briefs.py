"""Each seat has its own brief, and whatever a worker says reaches its adders as a sum."""

import pytest

from labkit import agents, studies

STUDY = studies.find_study("invoice-briefs")
# The lines come to 20, 33, 48, 65, 84, 105, 128 and 153.
JOB = agents.Item("job", "2*10 + 3*11 + 4*12 + 5*13 + 6*14 + 7*15 + 8*16 + 9*17", "636", "number")


class Clerk:
    """Does what each prompt asks, from its words alone, but for those whose replies it is given."""

    name = "test"

    def __init__(self, replies):
        self.replies, self.asked = replies, {}

    def complete(self, requests):
        for request in requests:
            seat = request.id.arm, request.id.agent
            self.asked[seat] = request
            if request.id.agent == "adder":
                right = f"Total: {eval(request.prompt)}"
            else:
                *lines, own = [line.split() for line in request.prompt.splitlines()]
                total = sum(eval(amount) for label, amount in lines if own[2] <= label <= own[4])
                right = f"Start: total 0\nadd them all; total {total}"
            yield request, self.replies.get(seat, agents.Reply(right))


@pytest.fixture
def run(tmp_path):
    def record(replies):
        clerk = Clerk(replies)
        return agents.record(STUDY, [JOB], clerk, tmp_path / "run.jsonl").calls, clerk.asked

    return record


def answers(calls):
    """Return the whole-invoice answers of each arm."""
    last = calls.query("arm == 'alone' or agent == 'adder'")
    return {arm: [said["answer"] for said in rows.parsed] for arm, rows in last.groupby("arm")}


def test_its_invoices_pair_with_the_first_sweep_s():
    assert STUDY.items() == studies.find_study("invoice-sweep").items()[:32]


def test_faultless_members_get_the_job_right_from_prompts_of_one_length(run):
    calls, _ = run({})
    sizes = {"alone": 8, "team-of-2": 2, "team-of-4": 4, "team-of-8": 8}
    assert answers(calls) == {arm: ["636"] * n for arm, n in sizes.items()}
    workers = calls.query("agent != 'adder'")
    assert workers.prompt.str.len().nunique() == workers.system.nunique() == 1


def test_a_worker_starts_from_zero_wherever_its_share_begins(run):
    worker = run({})[1]["team-of-4", "worker-2"]
    assert "starting from zero" in worker.system and worker.prompt.endswith("Your lines: C to D")
    assert worker.form == "Start: total 0\nadd 4*12={#}; total {#}\nadd 5*13={#}; total {#}"


def test_an_adder_is_shown_its_own_team_s_subtotals_and_writes_out_each_addition(run):
    _, asked = run({})
    two, four = asked["team-of-2", "adder"], asked["team-of-4", "adder"]
    assert (two.prompt, two.form) == ("166 + 470", "166 + 470 = {#}\nTotal: {#}")
    assert four.prompt == "53 + 113 + 189 + 281"
    assert four.form == "53 + 113 = {#}\n{#} + 189 = {#}\n{#} + 281 = {#}\nTotal: {#}"
    assert [(s.arm, s.agent) for s in four.sees] == [("team-of-4", f"worker-{k}") for k in "1234"]
    # A hosted model sees no form, so the brief must ask for the word that the answer follows.
    assert '"Total:"' in four.system


@pytest.mark.parametrize(
    ("reply", "status", "passed_on", "total"),
    [
        (agents.Reply("I cannot."), "unparseable", "0", "470"),
        (
            agents.Reply("Start: total 0\nadd 2*10=20; total 20", "truncated"),
            "truncated",
            "0",
            "470",
        ),
        (agents.Reply("Start: total 0\nadd 2*10=20; total -20"), "ok", "-20", "450"),
        (agents.Reply("Start: total 0\nadd 2*10=20; total 20.5"), "ok", "20.5", "490.5"),
        (agents.Reply("Sure!\nStart: total 0\n...\nMy **total is 1,166**."), "ok", "1166", "1636"),
    ],
)
def test_a_worker_s_last_total_reaches_its_adders_or_else_zero(
    run, reply, status, passed_on, total
):
    calls, asked = run({("team-of-2", "worker-1"): reply})
    assert calls.query("arm == 'team-of-2' and agent == 'worker-1'").status.item() == status
    assert asked["team-of-2", "adder"].prompt == f"{passed_on} + 470"
    wrong = {arm: said for arm, said in answers(calls).items() if set(said) != {"636"}}
    assert wrong == {"team-of-2": [total] * 2}


@pytest.mark.parametrize(
    ("text", "parsed"),
    [
        ("First subtotal: 166\nRunning total: 166 + 470 = 636\n\n**Total: 636**", "636"),
        ("**Total:** 166 + 470 = **636**", "636"),
        ("Total: $1,636.00", "1636.00"),
        ("Total:\n-4", "-4"),
        ("166 and 470 make a lot.", None),
    ],
)
def test_an_adder_may_reply_in_its_own_words(run, text, parsed):
    calls, _ = run({("team-of-2", "adder"): agents.Reply(text)})
    adder = calls.query("arm == 'team-of-2' and agent == 'adder'").iloc[0]
    assert adder.status == ("ok" if parsed else "unparseable")
    assert (adder.parsed["answer"] if adder.parsed else None) == parsed
