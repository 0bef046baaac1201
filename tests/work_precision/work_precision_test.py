"""Holds the solver's error and work on the benchmark's problems. Usage: work_precision_test.py PROGRAM PROBLEM"""

import math
import sys
import unittest
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools" / "bench"))

from problems.answers import PROBLEMS
from problems.measurement import measure

PROGRAM = Path(sys.argv.pop(1)).resolve()
PROBLEM = PROBLEMS[sys.argv.pop(1)]

# A change in rounding alters the sequence of steps, and with it the counts by up to a tenth.
WORK_MARGIN = 1.3
# An error in proportion to rtol would fall by 10. Van der Pol's falls by about 4, and scatters widely about that.
LEAST_GAIN_PER_DECADE = 2


class Expected(NamedTuple):
    rtol: float
    most_error_over_rtol: float
    evaluations: int
    steps: int


# Taken from runs at up to 40 values of rtol within 4% of the one given, which scatter as other rounding would. The
# counts are their medians, and the bound on the error is two to three times their largest.
# When the solver improves, lower these figures to keep the gain.
EXPECTED = {
    # At 1e-5 and above, y1 can step below zero, from where the equations themselves diverge.
    "robertson": {
        "auto": [
            Expected(1e-7, 6e3, 2_690, 130),
            Expected(1e-11, 5e3, 5_080, 255),
        ],
    },
    "hires": {
        "auto": [Expected(1e-5, 1, 1_315, 85), Expected(1e-8, 5, 2_480, 140), Expected(1e-11, 1, 4_570, 330)],
        "bdf": [Expected(1e-5, 100, 570, 280), Expected(1e-8, 100, 1_540, 750), Expected(1e-11, 250, 4_230, 2_100)],
        "ida": [Expected(1e-5, 30, 580, 300), Expected(1e-8, 40, 1_630, 825), Expected(1e-11, 100, 4_810, 2_420)],
    },
    "van_der_pol": {
        "auto": [Expected(1e-8, 400, 22_500, 800), Expected(1e-11, 400, 39_000, 1_570)],
        "bdf": [
            Expected(1e-5, 6e3, 8_080, 3_600),
            Expected(1e-8, 3e5, 21_000, 9_900),
            Expected(1e-11, 1.5e6, 53_000, 25_800),
        ],
    },
    # Tighter tolerances would take minutes under the sanitizers.
    "ring_modulator": {
        "auto": [Expected(1e-4, 7, 298_000, 11_900), Expected(1e-7, 0.1, 354_000, 17_500)],
    },
    "buck": {
        # From 1e-8 on, the error stays near 1e-10, with one step between two jumps.
        "auto": [Expected(1e-5, 1, 2_540, 305), Expected(1e-8, 0.1, 4_430, 310)],
        "adams": [
            Expected(1e-5, 60, 4_060, 1_910),
            Expected(1e-8, 30, 6_330, 3_080),
            Expected(1e-11, 50, 9_730, 4_910),
        ],
        "bdf": [
            Expected(1e-5, 250, 4_240, 2_800),
            Expected(1e-8, 150, 9_530, 6_440),
            Expected(1e-11, 2e3, 17_300, 12_300),
        ],
        "ida": [
            Expected(1e-5, 50, 7_510, 6_040),
            Expected(1e-8, 100, 12_900, 10_700),
            Expected(1e-11, 100, 20_800, 17_400),
        ],
    },
    "stick_slip": {
        "auto": [Expected(1e-5, 50, 1_240, 75), Expected(1e-8, 50, 1_860, 115), Expected(1e-11, 50, 3_450, 220)],
        "adams": [Expected(1e-5, 800, 540, 305), Expected(1e-8, 6e3, 1_080, 570), Expected(1e-11, 4e3, 1_330, 750)],
    },
}[PROBLEM.name]


class WorkPrecision(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.results = {
            method: [(row, *measure(PROGRAM, PROBLEM, row.rtol, method, time_limit=240)) for row in rows]
            for method, rows in EXPECTED.items()
        }

    def test_a_tighter_rtol_lowers_the_error(self):
        for method, results in self.results.items():
            for (loose, loose_error, _), (tight, tight_error, _) in pairwise(results):
                with self.subTest(method=method, rtols=(loose.rtol, tight.rtol)):
                    decades = math.log10(loose.rtol / tight.rtol)
                    self.assertLess(tight_error, loose_error / LEAST_GAIN_PER_DECADE**decades)

    def test_the_error_is_within_a_multiple_of_rtol(self):
        for method, results in self.results.items():
            for expected, error, _ in results:
                with self.subTest(method=method, rtol=expected.rtol):
                    self.assertLessEqual(error / expected.rtol, expected.most_error_over_rtol)

    def test_the_work_is_near_what_was_recorded(self):
        for method, results in self.results.items():
            for expected, _, run in results:
                for count in ("evaluations", "steps"):
                    with self.subTest(method=method, rtol=expected.rtol, count=count):
                        self.assertGreater(getattr(run, count), 0, "the solver no longer counts its work")
                        self.assertLessEqual(getattr(run, count), WORK_MARGIN * getattr(expected, count))


if __name__ == "__main__":
    unittest.main()
