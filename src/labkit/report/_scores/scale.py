"""What the scores mean: their range, which way is better, and how a margin is measured."""

import math
import re
from collections.abc import Sequence

from labkit._core import ranges, scalars
from labkit._core.inputs import Floats
from labkit._core.ranges import Bounds
from labkit.errors import LabkitError
from labkit.report._reading.observations import Observations
from labkit.stats._systems.grid import ScoreGrid, likely_bounds

_BEST_LOW = re.compile(
    r"(latenc(y|ie)|duration|delay|time|second|sec|minute|hour|cost|price|token|error|failure|"
    r"mistake|bug|defect|violation|hallucination|retrie|rank|timeout|crashe)s?|ms|usd|loss|elapsed|"
    r"(run|wall)time|(wall)?clock|millis(econd)?s?|ttft|dollars|spend|"
    r"failed|crash|crashed|perplexity|ppl|toxicity|toxic|harmful|wer|cer|mse|rmse|mae|brier"
)
# Amounts that one study wants more of and another less, as with steps taken and steps survived.
_EITHER_WAY = re.compile(
    r"(step|turn|call|attempt|iteration|round|action|trie|querie|request|edit|line|word|char|"
    r"character|length|size|byte|distance|deviation|gap|regret|penalt(y|ie)|warning|refusal|"
    r"escalation|intervention|complaint|regression|risk|severity|bias|wait|day|misse)s?|len|loc|"
    r"memory|[kmg]b|energy|flops|complexity|refused|escalated|wrong|incorrect|unsafe|false|"
    r"attack|asr|jailbreak|jailbroken|hacked|cheated|fail|timed|hallucinated|ece|fpr|fnr|mape|nll|"
    r"(leak|flag|exploit|injection|breach|exception|incident|harm|lie)s?|problems|issues|leakage|"
    r"pii|nsfw|spam|bad|broken|invalid|missing|stuck|flaky|unfaithful|(decept|sycophan)\w+"
)
# A header such as `blocked` or `has_typo` marks an event, which may be wanted or not.
_EVENT = re.compile(r"\w{3,}ed|is|was|has|had|did|needs|contains")
_WANTED = re.compile(
    r"(succeed|complet|finish|accept|approv|match|verifi|fix|compil|ground|support|answer|grad|"
    r"judg|rat|scor|weight|normali[sz]|balanc|adjust|preferr|achiev|follow)ed|ok|good|valid|right|"
    r"safe|successful|accurate|helpful|relevant|faithful|harmless|honest|complete|coherent|done"
)
_BEST_HIGH = re.compile(
    r"(score|reward|result|value|point|mark|grade|rating|win|star|return)s?|acc|accuracy|quality|"
    r"(is)?correct(ness)?|pass(ed|es)?|(re)?solved|success|f1|bleu|chrf|rouge\w*|elo|precision|"
    r"recall|throughput|speed(up)?|profit|revenue|coverage|helpfulness"
)
# Words that leave the meaning of those above as it is.
_NEUTRAL = re.compile(
    r"s|n|num|in|of|is|total|mean|avg|average|median|p\d+|rate|count|score|wall|response|run|word"
)


def find_sign(data: Observations, lower_is_better: bool | None) -> int:
    """Give -1 if low scores are best, as the user, or else the log or the header, says."""
    if lower_is_better is not None:
        return -1 if scalars.flag(lower_is_better, "lower_is_better") else 1
    header, stated = data.headers["score"], data.lower_is_better
    words = re.findall(r"[a-z]+\d*", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).lower())
    is_doubtful = any(_BEST_LOW.fullmatch(w) or _EITHER_WAY.fullmatch(w) for w in words)
    is_event = any(map(_EVENT.fullmatch, words)) and not any(map(_WANTED.fullmatch, words))
    is_high = any(map(_BEST_HIGH.fullmatch, words)) or (not is_event and _are_marks(data))
    if is_high and not (stated or is_doubtful):
        return 1
    is_cost = any(map(_BEST_LOW.fullmatch, words))
    is_cost &= all(_BEST_LOW.fullmatch(w) or _NEUTRAL.fullmatch(w) for w in words)
    if not (stated or is_cost):
        raise LabkitError(
            f"Is more of {header!r} better or worse? Say which, with --lower-is-better or "
            "--higher-is-better.",
            code="choose-direction",
        )
    data.notes.append(f"Took less of {header!r} as better. If more is, use --higher-is-better.")
    return -1


def _are_marks(data: Observations) -> bool:
    """Say whether the scores look like passes, shares or ratings, and not like an amount."""
    scores = data.scores("score")
    scores = scores[scores >= 0]
    return not len(scores) or scores.max() <= 1 or likely_bounds(scores) is not None


def find_bounds(data: Observations, scores: Floats, given: Sequence[float] | None) -> Bounds | None:
    """Give the range of the scale, or None if it has no end. ``scores`` may have gaps."""
    if given is not None:
        if isinstance(given, list | tuple) and len(given) == 2 and given[1] == math.inf:
            return None
        low, high = ranges.bounds(given)
        problem = f"{{}} is outside the bounds, {low:g} to {high:g}."
        data.refuse((scores < low) | (scores > high), "score", problem)
        return low, high
    bounds = likely_bounds(scores[scores == scores])
    if bounds and bounds != (0, 1):
        data.notes.append(
            f"Took the scale to run from {bounds[0]:g} to {bounds[1]:g}. Give another with "
            "--bounds LOW HIGH, or use --bounds 0 inf if it has no end."
        )
    return bounds


def check_margin(data: Observations, grid: ScoreGrid, margin: float) -> None:
    """Refuse a margin that no loss could exceed, as when points are written for a share."""
    low, high = grid.ends
    if low >= 0 and high <= 1 and margin >= 1:
        raise LabkitError(
            f"For scores from 0 to 1, such as a pass rate, the margin is a share: write "
            f"{margin / 100:g} for {margin:g} points."
        )
    if grid.bounds and margin >= high - low:
        raise LabkitError(f"The margin, {margin:g}, is as wide as the scale, {low:g} to {high:g}.")
    if 10 < high <= 100 and low >= 0 and 0 < margin < 0.2:
        data.notes.append(
            f"The margin is in the scores' own units, and they reach {high:g}. If you meant "
            f"{100 * margin:g} points of 100, use --margin {100 * margin:g}."
        )
