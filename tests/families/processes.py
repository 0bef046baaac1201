"""Random pipe networks, hydraulic drives, thermal networks and reactions."""

import math

from model import GROUND, Model, links
from nodal import Equations, Network


def pipes(dice):
    """Water mains with the textbook loss K f |f|: tanks, rings, dead ends, and taps that open and shut."""
    net = Network(dice.size(100, 2e4), "hydraulic", 1e5, 0.01)
    nodes = [f"n{k}" for k in range(dice.randint(3, 7))]
    inertia, root, net.steady = dice.chance(0.3), dice.chance(0.3), dice.chance(0.25)
    net.note = "pipes" + ", inertia" * inertia + ", root law" * (root and not inertia) + ", steady" * net.steady
    for a, b in links(dice, nodes, dice.randint(0, 3)):
        loss, inertance = dice.size(1e7, 1e10), dice.size(1e6, 1e8) * inertia
        law = (
            {"flow": f"sign(e) * sqrt(abs(e) / {loss})"} if root and not inertia else {"effort": f"{loss} * f * abs(f)"}
        )
        net.across(
            a, b, net.add("pipe", "R", **law), *([net.add("column", "I", inertance=inertance)] if inertia else [])
        )
        net.branch(a, b, f"{loss} * {{f}} * sqrt({{f}}^2 + 1e-11)", inertance)
    head = dice.size(1e5, 5e5)
    net.source(nodes[0], GROUND, head)
    for node in nodes[1:]:
        role = "tank" if node == nodes[-1] else dice.choice(["tank", "tap", "joint", "joint"])
        if role == "tank":
            net.capacitor(node, GROUND, dice.size(1e-5, 1e-3), dice.choice([head, dice.size(2e4, 2e5)]))
            net.watch(node)
        elif role == "tap":

            def ramp(share):
                return f"clamp((t - {share * net.stop:.4g}) / {net.stop / 40:.4g}, 0, 1)"

            net.feed(node, f"-{dice.size(1e-4, 3e-3)} * ({ramp(0.22)} - {ramp(0.63)})")
    return net


def hydraulics(dice):
    """A pump with a relief valve drives a cylinder, through a four-way valve, into its stops."""
    model = Model(dice.size(1, 5))
    model.includes.add("std/hydraulic")

    def node():
        return model.add("n", 0, domain="hydraulic")

    drain, line, a, b = node(), node(), node(), node()
    model.bond(model.add("sump", "Se", effort=0), drain)
    extras = [word for word in ("pump", "accumulator", "check", "hose", "friction", "overlap") if dice.chance(0.45)]
    model.note, setting = ", ".join(["cylinder"] + extras), dice.size(5e6, 2.5e7)
    if "pump" in extras:
        pump = model.add("pump", "pump", displacement=f"{dice.size(4, 30)} cm^3/rev")
        model.bond(drain, pump, line)
        model.bond(model.add("motor", "Sf", flow=dice.choice(["150", "150 * min(t / 0.1, 1)"])), f"{pump}.shaft")
    else:
        model.bond(model.add("supply", "Sf", flow=dice.size(1e-4, 7e-4)), line)
    model.bond(line, model.add("relief", "check_valve", cracking_pressure=setting, pressure_range=setting / 10), drain)
    for word, keys in ("check", {}), ("hose", {"segments": 2, "length": dice.size(1, 5)}):
        if word in extras:
            line, before = node(), line
            model.bond(before, model.add(word, {"check": "check_valve", "hose": "hydraulic_line"}[word], **keys), line)
    if "accumulator" in extras:
        model.bond(line, model.add("gas", "accumulator", precharge=setting / 2, volume=dice.size(2e-4, 4e-3)))
    spool, area = f"sin(2 * pi * t / {model.stop})", dice.size(2e-6, 2e-5)
    for start, end, sign in (line, a, ""), (b, drain, ""), (line, b, "-"), (a, drain, "-"):
        opening = f"{area} * ({sign}{spool} - {0.1 * ('overlap' in extras)})"
        model.bond(start, model.add("edge", "orifice", area=opening), end)
    ram = model.add(
        "ram", "cylinder", stroke=dice.size(0.1, 0.5), position=dice.choice([0, 0.05]), mass=dice.size(3, 500)
    )
    model.bond(a, f"{ram}.a")
    model.bond(b, f"{ram}.b")
    model.bond(f"{ram}.rod", model.add("load", "Se", effort=dice.size(100, 5000)))
    if "friction" in extras:
        model.bond(f"{ram}.rod", model.add("seal", "stribeck_friction", force=dice.size(30, 500)))
    model.outputs["extension"] = f"{ram}.extension"
    return model


def heat(dice):
    """Bodies and massless shields, joined by conduction, natural convection and radiation, to a room or to space."""
    ambient = dice.choice([293.15, 293.15, 77, 3])
    net = Network(dice.size(100, 1e5), "thermal", 300, 100, level=300.0)
    nodes, net.steady = [f"n{k}" for k in range(dice.randint(3, 7))], dice.chance(0.3)
    net.note = f"heat, ambient {ambient} K" + ", steady" * net.steady
    for a, b in links(dice, nodes, dice.randint(0, 3)):
        kind, area = dice.choice(["radiation", "radiation", "wall", "convection"]), dice.size(0.01, 2)
        if kind == "radiation":
            law = f"5.670374419e-8 * 0.9 * {area} * ({net.potential(a)}^4 - {net.potential(b)}^4)"
            net.two_port(a, b, "thermal", kind, law, area=area)
        elif kind == "wall":
            net.two_port(a, b, "thermal", kind, f"{20 * area} * {{e}}", conductance=20 * area)
        else:
            net.two_port(
                a,
                b,
                "thermal",
                kind,
                f"2 * {area} * {{e}} * ({{e}}^2 + 1e-6)^0.125",
                area=area,
                coefficient=2,
                exponent=0.25,
            )
    net.source(nodes[0], GROUND, ambient)
    for node in nodes[1:]:
        if node == nodes[-1] or dice.chance(0.5):
            net.capacitor(node, GROUND, dice.size(1, 1e5), dice.choice([293.15, 293.15, dice.size(300, 1500)]))
        if dice.chance(0.4):
            net.feed(node, f"{dice.size(1, 500)}" + dice.choice(["", f" * step({0.45 * net.stop:.4g} - t)"]))
        net.watch(node)
    return net


def reactions(dice):
    """Mass action among species whose atoms balance, some absent at the start, some reactions one-way."""
    model, rt = Equations(dice.size(1, 1e3)), 8.314462618 * 298.15
    model.includes.add("std/chemical")
    weights = [1, 1, 2] + [dice.randint(1, 3) for _ in range(dice.randint(0, 3))]
    spread, model.steady = dice.choice([5e3, 2e4, 6e4]), dice.chance(0.25)
    model.note = f"reactions, potentials within {spread:g} J/mol" + ", steady" * model.steady
    model.comparable = not model.steady  # equilibrium may take longer than the reference creeps
    potentials = [round(dice.uniform(-spread, 0) * weight, -2) for weight in weights]
    sides = [(i,) for i in range(len(weights))] + [(i, j) for i in range(len(weights)) for j in range(i + 1)]

    def total(values, side):
        return sum(values[i] for i in side)

    possible = [
        (a, b)
        for a in sides
        for b in sides
        if a != b and total(weights, a) == total(weights, b) and total(potentials, a) >= total(potentials, b)
    ]
    chosen, names = dice.sample(possible, min(len(possible), dice.randint(2, 5))), {}
    for i in sorted({i for pair in chosen for side in pair for i in side}):
        amount = dice.size(1e-3, 2) if i in chosen[0][0] or dice.chance(0.4) else 0.0
        names[i] = model.add("S", "species", amount=amount, potential=potentials[i]), model.unknown(0.01, amount)
        name, k = names[i]
        model.stored[k], model.start[k], model.outputs[name] = f"x[{k}]", amount, f"{name}.store.q"
        model.watched.append(f"x[{k}]")
    for left, right in chosen:
        rate, product = dice.size(1e-2, 1e3), lambda side: " * ".join(f"x[{names[i][1]}]" for i in side)
        name = model.add("r", "reaction", rate=rate, potential=total(potentials, left))
        back = math.exp((total(potentials, right) - total(potentials, left)) / rt)
        for side, sign in (left, "+"), (right, "-"):
            for i in side:
                model.bond(*((names[i][0], name) if side is left else (name, names[i][0])))
                model.rest[names[i][1]] += f" {sign} {rate} * ({product(left)} - {back} * {product(right)})"
    return model
