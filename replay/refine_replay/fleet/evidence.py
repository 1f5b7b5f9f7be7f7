"""The canary's sequential test: how strongly the data says that a candidate's rate is above a baseline's."""

import math
from collections import Counter
from dataclasses import dataclass, field

# The rises that are looked for, each thought as likely as the others.
RISES = (2, 4, 8, 16)
FALSE_ALARM_RATE = 0.05
_SIGNALS_WATCHED = 3
THRESHOLD = _SIGNALS_WATCHED / FALSE_ALARM_RATE
FEWEST_APPS = 3
_OTHERS_FOR_EACH_OWN = 4
_HITS_OF_AN_UNHAPPY_APP = 3
_LARGEST_EXPONENT = 200.0


@dataclass
class Arm:
    """One model's refines, for one signal. `seen` and `hits` are all of them; the test uses the `counted`.

    After a hit an app rests, and none of its refines count, until other apps have had four hits for each of its
    own. That is settled before a refine's result is looked at, so it biases nothing.
    """

    rests_from_apps: int = 1
    seen: int = 0
    counted: int = 0
    counted_hits: int = 0
    hits: Counter[int] = field(default_factory=Counter)
    _counted_hits_of: dict[int, int] = field(default_factory=dict)
    _unhappiest: int | None = None

    def see(self, app: int) -> bool:
        """Take in a refine, and say whether it counts."""
        own = self._counted_hits_of.setdefault(app, 0)
        counts = self.apps < self.rests_from_apps or self.counted_hits - own >= _OTHERS_FOR_EACH_OWN * own
        self.seen += 1
        self.counted += counts
        return counts

    def hit(self, app: int, counts: bool) -> None:
        self.hits[app] += 1
        self.counted_hits += counts
        self._counted_hits_of[app] += counts
        most = _HITS_OF_AN_UNHAPPY_APP - 1 if self._unhappiest is None else self.hits[self._unhappiest]
        if self.hits[app] > most:
            self._unhappiest = app

    @property
    def hits_of_the_rest(self) -> int:
        """The counted hits, without those of an unhappy app. Leaving hits out can only weaken the evidence."""
        return self.counted_hits - (
            0 if self._unhappiest is None else self._counted_hits_of[self._unhappiest]
        )

    @property
    def apps(self) -> int:
        return len(self._counted_hits_of)


@dataclass
class Test:
    # In a baseline of very few apps, all would soon rest for good, and its rate would never be learnt.
    baseline: Arm = field(default_factory=lambda: Arm(rests_from_apps=_OTHERS_FOR_EACH_OWN + 1))
    candidate: Arm = field(default_factory=Arm)

    @property
    def evidence(self) -> float:
        """The Bayes factor for a rise against no change, with the unknown baseline rate integrated out.

        With no change it is a martingale, so it ever reaches `x` with a chance of at most `1 / x`.
        """
        old, new = self.baseline, self.candidate
        if not (old.counted and new.counted):
            return 1.0
        new_hits = new.hits_of_the_rest
        hits, refines = old.counted_hits + new_hits + 1, old.counted + new.counted
        logarithms = (
            new_hits * math.log(rise) + hits * math.log(refines / (old.counted + rise * new.counted))
            for rise in RISES
        )
        return sum(math.exp(min(logarithm, _LARGEST_EXPONENT)) for logarithm in logarithms) / len(RISES)

    @property
    def rings(self) -> bool:
        old, new = self.baseline, self.candidate
        is_higher = new.hits_of_the_rest * old.counted > old.counted_hits * new.counted
        return is_higher and len(new.hits) >= FEWEST_APPS and self.evidence >= THRESHOLD
