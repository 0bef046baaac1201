"""Networks that collect their own nodal equations, and solve them by BDF2. They share no code with bondsim."""

import math

from model import GROUND, Model

FUNCTIONS = {
    "sin": math.sin,
    "sqrt": math.sqrt,
    "tanh": math.tanh,
    "pi": math.pi,
    "step": lambda x: float(x >= 0),
    "clamp": lambda x, low, high: min(max(x, low), high),
    "exp": lambda x: math.exp(x) if x < 40 else math.exp(40) * (x - 39),
}


def solve_linear(rows):
    """Gauss's elimination on an augmented matrix."""
    n = len(rows)
    rows = [[v / big for v in row] for row in rows for big in [max(map(abs, row[:n]))]]
    for k in range(n):
        best = max(range(k, n), key=lambda i: abs(rows[i][k]))
        rows[k], rows[best] = rows[best], rows[k]
        pivot = rows[k]
        for i in range(k + 1, n):
            if rows[i][k]:
                factor = rows[i][k] / pivot[k]
                rows[i] = [a - factor * b for a, b in zip(rows[i], pivot)]
    x = [0.0] * n
    for k in reversed(range(n)):
        x[k] = (rows[k][n] - sum(rows[k][j] * x[j] for j in range(k + 1, n))) / rows[k][k]
    return x


def newton(residual, x, scale, reach, turns):
    for _ in range(turns):
        r, columns = residual(x), []
        for j, value in enumerate(x):
            h = 1e-7 * (abs(value) + 1e-3 * scale[j])
            columns.append([(a - b) / h for a, b in zip(residual(x[:j] + [value + h] + x[j + 1 :]), r)])
        try:
            move = solve_linear([list(row) for row in zip(*columns, r)])
        except ZeroDivisionError:
            return None
        x = [a - min(max(m, -reach * s), reach * s) for a, m, s in zip(x, move, scale)]
        if all(abs(m) <= 1e-5 * (abs(a) + 0.01 * s) for m, a, s in zip(move, x, scale)):
            return x
    return None


class Equations(Model):
    """A model that also collects its own equations, d stored(x)/dt + rest(t, x) = 0, one for each unknown."""

    def __init__(self, stop, note=""):
        super().__init__(stop, note)
        self.stored, self.rest, self.start, self.guess, self.scale, self.watched = [], [], [], [], [], []

    def unknown(self, scale, guess=0.0):
        for column, value in (
            (self.stored, "0"),
            (self.rest, "0"),
            (self.start, 0.0),
            (self.guess, guess),
            (self.scale, scale),
        ):
            column.append(value)
        return len(self.guess) - 1

    def reference(self, fineness=1):
        tolerance, most_steps = 3e-5 / fineness**3, 4000 * fineness

        def compiled(rows):
            return eval(f"lambda t, x: [{', '.join(rows)}]".replace("^", "**"), dict(FUNCTIONS))

        stored, rest, watched = map(compiled, (self.stored, self.rest, self.watched))
        x, q = self.guess, self.start

        def implicit(t, h, past):
            def residual(y):
                return [(a - b) / h + c for a, b, c in zip(stored(t, y), past, rest(t, y))]

            cautious = h < 1e-8 * self.stop
            return (
                newton(residual, x, self.scale, math.inf, 40) or cautious and newton(residual, x, self.scale, 0.02, 400)
            )

        h = 1e-9 * self.stop
        while self.steady and h < 1e7 * self.stop:  # creep to rest under the sources' first values
            y = implicit(0, h, q)
            x, q, h = (y, stored(0, y), 2.3 * h) if y else (x, q, h / 4)
            most_steps -= 1
            if most_steps < 0 or h < 1e-14 * self.stop:
                return None
        history, h, rows, peak = [(0.0, q)], 1e-9 * self.stop, [], [abs(v) for v in q]
        floor = [1e-3 * abs(v) + 1e-300 for v in stored(0, [s * (1 + k / 7) for k, s in enumerate(self.scale)])]
        for target in self.times():
            while history[-1][0] < target * (1 - 1e-12):
                most_steps -= 1
                if most_steps < 0 or h < 1e-14 * self.stop:
                    return None
                (t, q), error = history[-1], 0.0
                h = min(h, self.stop / 200)
                h = target - t if t + 1.2 * h > target else h
                if len(history) < 3:
                    y = implicit(t + h, h, q)
                else:
                    (t0, q0), (t1, q1) = history[-3:-1]
                    w = h / (t - t1)
                    y = implicit(
                        t + h,
                        h * (1 + w) / (1 + 2 * w),
                        [((1 + w) ** 2 * a - w * w * b) / (1 + 2 * w) for a, b in zip(q, q1)],
                    )
                    for new, a, b, c, top, low in zip(stored(t, y), q, q1, q0, peak, floor) if y else ():
                        slope = (a - b) / (t - t1)
                        foreseen = a + h * (slope + (t + h - t1) * (slope - (b - c) / (t1 - t0)) / (t - t0))
                        error = max(error, abs(new - foreseen) / (4 * tolerance * (top + low)))
                if y and error <= 1:
                    x, history = y, history[-2:] + [(t + h, stored(t, y))]
                    peak = [max(a, abs(b)) for a, b in zip(peak, history[-1][1])]
                h *= min(2, max(0.2, 0.8 * (error + 1e-9) ** (-1 / 3))) if y else 0.25
            rows.append(watched(target, x))
        return rows


class Network(Equations):
    """Parts between nodes, drawn as the tutorial does: a 0-junction for a node, and a 1-junction across a part."""

    def __init__(self, stop, domain, effort, flow, level=0.0):
        super().__init__(stop)
        self.domain, self.effort, self.flow, self.level, self.index = domain, effort, flow, level, {}
        self.resolution = 2e-4 * effort

    def potential(self, node):
        if node == GROUND:
            return "0"
        if node not in self.index:
            self.index[node] = self.unknown(self.effort, self.level)
            self.elements[node] = f"{{type: 0, domain: {self.domain}}}"
        return f"x[{self.index[node]}]"

    def drop(self, a, b):
        return f"({self.potential(a)} - {self.potential(b)})"

    def carries(self, column, a, b, flow):
        for node, sign in (a, "+"), (b, "-"):
            if node != GROUND:
                column[self.index[node]] += f" {sign} ({flow})"

    def across(self, a, b, *ports):
        self.drop(a, b)
        if b == GROUND and len(ports) == 1:
            return self.bond(a, ports[0])
        junction = self.add("j", 1)
        self.bond(*[a] * (a != GROUND), junction, ", ".join(list(ports) + [b] * (b != GROUND)))

    def conducts(self, a, b, law):
        """Only the equation of a part whose flow is `law`, of the drop {e}."""
        self.carries(self.rest, a, b, law.format(e=self.drop(a, b)))

    def branch(self, a, b, law, inertance=0.0):
        """Only the equation of a part whose drop is `law`, of the flow {f}."""
        drop, k = self.drop(a, b), self.unknown(self.flow)
        self.carries(self.rest, a, b, f"x[{k}]")
        self.stored[k], self.rest[k] = f"{inertance} * x[{k}]", f"{law.format(f=f'x[{k}]')} - {drop}"

    def resistor(self, a, b, value):
        self.across(a, b, self.add("R", "R", resistance=value))
        self.conducts(a, b, f"{{e}} / {value}")

    def capacitor(self, a, b, value, initial=0.0):
        self.across(a, b, self.add("C", "C", capacitance=value, **({"initial": {"e": initial}} if initial else {})))
        self.carries(self.stored, a, b, f"{value} * {self.drop(a, b)}")
        if initial:
            self.start[self.index[a]] += value * initial

    def coil(self, a, b, value, resistance):
        self.across(a, b, self.add("L", "I", inertance=value), self.add("R", "R", resistance=resistance))
        self.branch(a, b, f"{resistance} * {{f}}", value)

    def source(self, plus, minus, value):
        self.branch(plus, minus, str(value))
        name = self.add("V", "Se", effort=value)
        if minus == GROUND:
            return self.bond(name, plus)
        junction = self.add("j", 1)
        self.bond(name, junction, plus)
        self.bond(minus, junction)

    def feed(self, node, value):
        self.conducts(node, GROUND, f"-({value})")
        self.bond(self.add("F", "Sf", flow=value), node)

    def two_port(self, a, b, part, kind, law, **keys):
        self.conducts(a, b, law)
        self.includes.add(f"std/{part}")
        self.bond(a, self.add(kind, kind, **keys), b)

    def watch(self, a, b=GROUND):
        self.outputs[f"v_{a}"] = f"{a}.e" + f" - {b}.e" * (b != GROUND)
        self.watched.append(self.drop(a, b))
