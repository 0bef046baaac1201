"""Random drive trains. The reference for dry friction is Moreau's time stepping."""

from model import ROWS, Model, links
from nodal import FUNCTIONS


class Shafts(Model):
    """Inertias joined by clutches and springs, with brakes. Shaft -1 is the frame."""

    def __init__(self, stop, breakaway):
        super().__init__(stop)
        self.breakaway, self.resolution = breakaway, 0.01
        self.names, self.inertias, self.speeds, self.torques, self.springs, self.clutches = [], [], [], [], [], []

    def shaft(self, inertia, speed, torque):
        name = self.add("w", 1, domain="rotational")
        self.bond(name, self.add("J", "I", inertia=inertia, initial={"f": speed}))
        if torque != "0":
            self.bond(self.add("T", "Se", effort=torque), name)
        for column, value in (self.names, name), (self.inertias, inertia), (self.speeds, speed), (self.torques, torque):
            column.append(value)
        self.outputs[name] = f"{name}.f"

    def between(self, a, b, *parts):
        if b < 0:
            return self.bond(self.names[a], ", ".join(parts))
        twist, slip = self.add("k", 0), self.add("j", 1)
        self.bond(self.names[a], twist, f"{self.names[b]}, {slip}")
        self.bond(slip, ", ".join(parts))

    def clutch(self, a, b, torque):
        self.between(a, b, self.add("dry", "friction", force=torque, static=f"{self.breakaway} * {torque}"))
        self.clutches.append((a, b, torque))

    def spring(self, a, b, stiffness, damping):
        self.between(a, b, self.add("spring", "C", stiffness=stiffness), self.add("damper", "R", damping=damping))
        self.springs.append((a, b, stiffness, damping))

    def reference(self, fineness=1):
        steps = 10000 * fineness

        def compiled(rows):
            return eval(f"lambda t: [{', '.join(rows)}]", dict(FUNCTIONS))

        torques, limits = compiled(self.torques), compiled([clutch[2] for clutch in self.clutches])
        h, rows = self.stop / steps, []
        w, angle, give = self.speeds + [0.0], [0.0] * (len(self.names) + 1), [h / j for j in self.inertias] + [0.0]
        held = [0.0] * len(self.clutches)
        for n in range(steps):
            pull = torques((n + 0.5) * h) + [0.0]
            limit = [
                level * (self.breakaway if abs(w[a] - w[b]) < 1e-5 else 1)
                for (a, b, _), level in zip(self.clutches, limits((n + 0.5) * h))
            ]
            pairs = [(a, b, k * (angle[a] - angle[b]) + c * (w[a] - w[b])) for a, b, k, c in self.springs]
            for a, b, torque in pairs + [(a, b, torque) for (a, b, _), torque in zip(self.clutches, held)]:
                pull[a], pull[b] = pull[a] - torque, pull[b] + torque
            w = [v + g * p for v, g, p in zip(w, give, pull)]
            for _ in range(200):  # projected Gauss-Seidel, from the torques of the last step
                before = w[:]
                for k, (a, b, _) in enumerate(self.clutches):
                    change = min(max(held[k] + (w[a] - w[b]) / (give[a] + give[b]), -limit[k]), limit[k]) - held[k]
                    held[k], w[a], w[b] = held[k] + change, w[a] - give[a] * change, w[b] + give[b] * change
                if max(abs(u - v) for u, v in zip(w, before)) < 1e-7:
                    break
            angle = [x + h * v for x, v in zip(angle, w)]
            if (n + 1) % (steps // (ROWS - 1)) == 0:
                rows.append(w[:-1])
        return rows


def clutches(dice, breakaway=1):
    model, count = Shafts(dice.size(2, 8), breakaway), dice.randint(2, 5)
    model.note = f"{count} shafts with clutches and brakes"

    def ramp():
        return f"clamp((t - {dice.uniform(0, 0.6) * model.stop:.2g}) / {dice.size(0.05, 1)}, 0, 1)"

    def level():
        return str(dice.choice([5, 10, 10, 20, dice.size(2, 50)]))

    for k in range(count):
        torque = dice.choice([level(), f"{level()} * sin({dice.size(1, 8)} * t)", f"{level()} * {ramp()}"])
        model.shaft(
            dice.size(0.05, 2), dice.choice([0, 0, 0, dice.size(5, 150)]), torque if k == 0 or dice.chance(0.2) else "0"
        )
    for a, b in links(dice, list(range(count)), dice.randint(0, 1)):
        if dice.chance(0.7):
            model.clutch(a, b, level() + dice.choice(["", f" * {ramp()}"]))
        else:
            model.spring(a, b, dice.size(10, 500), dice.size(0.2, 2))
    for k in range(count):
        if k == count - 1 or dice.chance(0.4):
            model.clutch(k, -1, level() + dice.choice(["", f" * {ramp()}"]))
    if dice.chance(0.4):  # two bearings on the driven shaft
        model.note += ", two bearings"
        for _ in range(2):
            model.clutch(0, -1, str(dice.size(1, 5)))
    return model


def drives(dice):
    """A reversing DC motor, then gears, play, shafts and slip clutches, with friction that sticks."""
    model = Model(dice.size(0.5, 3))
    model.includes.update(["std/mechanical", "std/machines"])
    volts = dice.choice(
        [
            f"24 * sin(2 * pi * t / {model.stop})",
            f"24 - 48 * step(t - {model.stop / 2})",
            f"24 * step({model.stop / 3:.3g} - t)",
        ]
    )
    motor = model.add("motor", "dc_motor", inductance=dice.size(1e-4, 5e-3))
    model.bond(model.add("supply", "Se", effort=volts), f"{motor}.in")
    shaft, reduction = f"{motor}.out", 1
    stages = [
        dice.choice(["gear", "gear", "backlash", "backlash", "shaft", "clutch"]) for _ in range(dice.randint(1, 4))
    ]
    model.note = ", ".join(stages)
    for stage in stages:
        before, shaft = shaft, model.add("w", 1, domain="rotational")
        if stage == "gear":
            ratio = dice.size(2, 10)
            reduction *= ratio
            model.bond(before, model.add("gear", "gear", ratio=ratio, efficiency=dice.choice([0.7, 0.9, 0.97])), shaft)
        elif stage == "backlash":
            model.bond(
                before,
                model.add("play", "backlash", gap=dice.size(1e-3, 0.05), stiffness=dice.size(100, 1e4) * reduction),
                shaft,
            )
        else:
            twist = model.add("k", 0)
            part = (
                model.add("slip", "friction", force=dice.size(0.1, 1) * reduction)
                if stage == "clutch"
                else model.add("spring", "C", stiffness=dice.size(5, 500) * reduction)
            )
            model.bond(before, twist, f"{shaft}, {part}")
        model.bond(shaft, model.add("J", "I", inertia=dice.size(1e-5, 3e-4) * reduction**2))
        model.bond(shaft, model.add("bearing", "R", damping=dice.size(1e-5, 1e-3) * reduction**2))
        if dice.chance(0.6):
            model.bond(
                shaft,
                model.add(
                    "dry", dice.choice(["friction", "stribeck_friction"]), force=dice.size(0.005, 0.2) * reduction
                ),
            )
    if dice.chance(0.4):
        model.bond(shaft, model.add("weight", "Se", effort=dice.size(0.02, 0.3) * reduction))
    model.outputs["speed"] = f"{shaft}.f"
    return model
