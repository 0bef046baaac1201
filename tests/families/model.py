"""Seeded dice, and a model file in the making."""

import json
import math
import random

ROWS = 11
GROUND = "gnd"


class Dice(random.Random):
    def size(self, low, high):
        """Log-uniform, to two digits."""
        return float(f"{math.exp(self.uniform(math.log(low), math.log(high))):.2g}")

    def chance(self, share):
        return self.random() < share


class Model:
    """A model file in the making. A subclass with a `reference` gives its outputs at evenly spaced times."""

    def __init__(self, stop, note=""):
        self.stop, self.note, self.steady, self.resolution = stop, note, False, 1e-6
        self.comparable = True
        self.includes, self.elements, self.bonds, self.outputs = set(), {}, [], {}

    def add(self, stem, kind, **keys):
        name = f"{stem}{len(self.elements)}"

        def text(value):
            return json.dumps(value) if isinstance(value, (str, dict)) else repr(value)

        self.elements[name] = "{" + ", ".join([f"type: {kind}"] + [f"{k}: {text(v)}" for k, v in keys.items()]) + "}"
        return name

    def bond(self, *chain):
        self.bonds.append(" -> ".join(link for link in chain if link != GROUND))

    def text(self):
        lines = [f"# {self.note}"] + [f"include: [{', '.join(sorted(self.includes))}]"] * bool(self.includes)
        lines += ["elements:"] + [f"  {name}: {keys}" for name, keys in self.elements.items()]
        lines += ["bonds:"] + [f"  - {bond}" for bond in self.bonds]
        lines += ["outputs:"] + [f"  {name}: {value}" for name, value in self.outputs.items()]
        return "\n".join(lines + [f"simulation: {{stop: {self.stop:.6g}{', from: steady' * self.steady}}}", ""])

    def times(self):
        return [float(f"{self.stop:.6g}") * k / (ROWS - 1) for k in range(1, ROWS)]

    def reference(self, fineness=1):
        return None


def links(dice, nodes, extra):
    """A random tree over the nodes, and some more links that close rings."""
    pairs = [(dice.choice(nodes[:k]), nodes[k]) for k in range(1, len(nodes))]
    return pairs + [tuple(dice.sample(nodes, 2)) for _ in range(extra)]
