"""Runs bondsim on default settings over seeded random models that are physically ordinary.

    families_test.py BONDSIM FAMILY [SEED ...]

Every model is passive and well posed, so it must run, pass `check`, and agree with its reference if it has one.
"""

import json
import pathlib
import subprocess
import sys
import tempfile

from circuits import rectifier, transistors
from machines import clutches, drives
from model import ROWS, Dice
from processes import heat, hydraulics, pipes, reactions

AGREEMENT = 0.02  # of the largest value in the column, as the references are of low order
FIRST_SEEDS = [1, 2, 3]
# Each family, with further seeds whose models are hard in a way of their own.
FAMILIES = {
    "shockley": (lambda dice: rectifier(dice, "shockley"), [63, 108, 143, 252, 672, 681]),
    "pn_diode": (lambda dice: rectifier(dice, "library"), [138, 332]),
    "ideal_diode": (lambda dice: rectifier(dice, "ideal"), []),
    "transistors": (transistors, []),
    "pipes": (pipes, [27, 109, 173]),
    "hydraulics": (hydraulics, []),
    "heat": (heat, [164, 629, 1075]),
    "reactions": (reactions, []),
    "clutches": (clutches, [108]),
    "stiction": (lambda dice: clutches(dice, breakaway=1.5), []),
    "drives": (drives, []),
}


def difference(model, rows, expected):
    largest = max(abs(value) for row in expected for value in row)
    for name, got, right in zip(model.outputs, zip(*rows), zip(*expected)):
        allowed = AGREEMENT * max(max(map(abs, right)), 0.01 * largest) + model.resolution
        for t, a, b in zip(model.times(), got, right):
            if a is None or abs(a - b) > allowed:
                return f"{name} = {a} at t = {t:.6g}, reference {b:.6g}"
    return None


def fault_of(bondsim, model, path):
    """What is wrong, if anything, and whether there was a reference."""
    path.write_text(model.text())
    results = []
    for command in ["simulate", path, "--points", str(ROWS)], ["check", path, "--brief"]:
        done = subprocess.run([bondsim, *command, "--json"], capture_output=True, text=True, check=False)
        if done.returncode != 0:
            return f"{command[0]} exits with {done.returncode}: {done.stderr}{done.stdout}", False
        results.append(json.loads(done.stdout))
    rows = [row[1:] for row in results[0]["rows"][1:]]
    for fineness in 1, 5:  # A difference counts only if a finer reference shows it too.
        expected = model.reference(fineness) if model.comparable else None
        remark = expected and difference(model, rows, expected)
        if not remark:
            break
    return remark, bool(expected)


def main():
    bondsim, family, *chosen = sys.argv[1:]
    make, hard_seeds = FAMILIES[family]
    seeds = [int(seed) for seed in chosen] or FIRST_SEEDS + hard_seeds
    faults = compared = 0
    with tempfile.TemporaryDirectory() as folder:
        for seed in seeds:
            model = make(Dice(seed))
            fault, has_reference = fault_of(bondsim, model, pathlib.Path(folder, "model.yaml"))
            compared += has_reference
            if fault:
                faults += 1
                print(f"seed {seed}: {fault}\n{model.text()}")
    print(f"{len(seeds)} models, {compared} compared with a reference, {faults} faults")
    sys.exit(faults > 0)


if __name__ == "__main__":
    main()
