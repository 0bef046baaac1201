"""Random rectifiers and transistor stages."""

import math

from model import GROUND
from nodal import Network


def diode(net, style, a, b):
    saturation, slope = net.junction
    law = f"{saturation} * (exp({{e}} / {slope}) - 1)"
    if style == "shockley":
        net.across(a, b, net.add("D", "R", flow=law.format(e="e")))
        net.conducts(a, b, law + " + 1e-9 * {e}")
    elif style == "library":
        net.includes.add("std/electrical")
        net.across(
            a, b, net.add("D", "pn_diode", saturation_current=saturation, thermal_voltage=slope, resistance=1e-3)
        )
        net.conducts(a, b, law + " + 1e-9 * {e}")
    else:
        net.across(a, b, net.add("D", "diode"))
        net.conducts(a, b, "1e3 * max({e}, 0) + 1e-9 * {e}")


def rectifier(dice, style):
    hertz, peak = dice.choice([50, 60, 400, 1000]), dice.choice([5, 12, 17, 48, 170, 325])
    load = dice.size(10, 1e4)
    smoothing, inner = float(f"{dice.size(1, 30) / hertz / load:.2g}"), dice.size(0.1, 5)
    net = Network(3.03 / hertz, "electrical", peak, peak / load)
    net.junction = dice.choice([(1e-14, 0.02585), (1e-12, 0.026), (2.5e-9, 0.045), (1e-6, 0.03)])
    shape = dice.choice(["half-wave", "bridge", "bridge", "three-phase", "doubler", "multiplier", "clipper"])
    choke, leakage, phase = dice.chance(0.4), dice.chance(0.3), dice.choice([0, 0, 1.571, 0.5])
    net.steady = dice.chance(0.3)
    net.note = (
        shape + ", choke" * choke + ", leakage inductance" * leakage + f", phase {phase}" + ", steady" * net.steady
    )

    def winding(plus, minus, shift=0.0):
        net.source(f"emf_{plus}", minus, f"{peak} * sin(2 * pi * {hertz} * t + {phase + shift:.4g})")
        net.coil(f"emf_{plus}", plus, dice.size(1e-5, 1e-3), inner) if leakage else net.resistor(
            f"emf_{plus}", plus, inner
        )

    top = "raw" if choke and shape in ("half-wave", "bridge", "three-phase") else "out"
    if shape in ("bridge", "three-phase"):
        legs = ["a", "b"] if shape == "bridge" else ["a", "b", "c"]
        for k, leg in enumerate(legs[:1] if shape == "bridge" else legs):
            winding(leg, "b" if shape == "bridge" else "star", k * 2 * math.pi / 3)
        for leg in legs:
            diode(net, style, leg, top)
            diode(net, style, GROUND, leg)
    else:
        winding("a", GROUND)
    if shape == "half-wave":
        diode(net, style, "a", top)
        if choke:
            diode(net, style, GROUND, top)
    elif shape == "clipper":
        net.resistor("a", "out", load / 10)
        diode(net, style, "out", "mid")
        diode(net, style, "mid", GROUND)
        smoothing /= 1000
    elif shape in ("doubler", "multiplier"):
        pumped, held = "a", GROUND
        for up, down in [("u1", "d1"), ("u2", "out")] if shape == "multiplier" else [("u1", "out")]:
            net.capacitor(pumped, up, smoothing)
            diode(net, style, held, up)
            diode(net, style, up, down)
            if down != "out":
                net.capacitor(down, held, smoothing)
            pumped, held = up, down
    if top == "raw":
        net.coil("raw", "out", float(f"{load / hertz * dice.size(0.003, 0.3):.2g}"), dice.size(0.05, 2))
    net.capacitor("out", GROUND, smoothing)
    net.resistor("out", GROUND, load)
    net.watch("out")
    return net


def bjt(net, collector, base, emitter, gain, polarity=1):
    net.includes.add("std/electrical")
    name = net.add("Q", "bjt", gain=gain, polarity=polarity)
    net.across(base, emitter, f"{name}.base")
    net.across(collector, emitter, f"{name}.collector")
    forward, reverse = (
        f"{polarity} * 1e-14 * (exp({polarity} * {net.drop(base, n)} / 0.025865) - 1)" for n in (emitter, collector)
    )
    net.conducts(base, emitter, f"{forward} * (1 + 1 / {gain}) - {reverse} + 1e-9 * {{e}}")
    net.conducts(base, collector, f"2 * {reverse} - {forward} + 1e-9 * {{e}}")


def transistors(dice):
    shape = dice.choice(["amplifier", "relay", "darlington", "pair", "mirror", "push-pull", "regulator"])
    supply, gain, load = dice.choice([5, 9, 12, 24]), dice.size(50, 400), dice.size(100, 5e3)
    net = Network(3.03e-3, "electrical", supply, supply / load)
    net.junction, net.steady = (1e-14, 0.025865), dice.chance(0.5)
    net.note = shape + ", steady" * net.steady

    def wave(size, offset=0):
        return f"{offset} + {size} * sin(2 * pi * 1000 * t)"

    net.source("vcc", GROUND, supply)
    if shape == "amplifier":
        net.source("sig", GROUND, wave(dice.size(0.005, 1)))
        net.capacitor("sig", "b", dice.size(1e-7, 1e-5))
        for a, b, share in ("vcc", "b", 20), ("b", GROUND, 5), ("vcc", "out", 1), ("em", GROUND, 0.25):
            net.resistor(a, b, share * load)
        if dice.chance(0.6):
            net.capacitor("em", GROUND, dice.size(1e-6, 1e-4))
        bjt(net, "out", "b", "em", gain)
    elif shape in ("relay", "darlington"):
        net.source("sig", GROUND, "5 * step(t - 0.0004) - 5 * step(t - 0.0017)")
        net.resistor("sig", "b", dice.size(500, 2e4))
        net.coil("vcc", "out", dice.size(1e-3, 0.2), load / 10)
        diode(net, "library", "out", "vcc")
        if shape == "darlington":
            bjt(net, "out", "b", "b2", gain)
        bjt(net, "out", "b2" if shape == "darlington" else "b", GROUND, gain)
    elif shape == "pair":
        net.source("vee", GROUND, -supply)
        net.source("sig", GROUND, wave(dice.size(0.005, 0.5)))
        for a, b in ("vcc", "c1"), ("vcc", "out"), ("tail", "vee"), ("sig", "b1"), ("b2", GROUND):
            net.resistor(a, b, load)
        bjt(net, "c1", "b1", "tail", gain)
        bjt(net, "out", "b2", "tail", gain)
    elif shape == "mirror":
        net.resistor("vcc", "b", 2 * load)
        net.resistor("vcc", "out", dice.size(0.5, 4) * load)
        bjt(net, "b", "b2", GROUND, gain)
        net.resistor("b", "b2", 10)
        bjt(net, "out", "b2", GROUND, gain)
    elif shape == "push-pull":
        net.source("vee", GROUND, -supply)
        net.source("sig", GROUND, wave(dice.size(1, supply)))
        net.resistor("sig", "b", dice.size(10, 1e3))
        bjt(net, "vcc", "b", "out", gain)
        bjt(net, "vee", "b", "out", gain, polarity=-1)
        net.coil("out", GROUND, dice.size(1e-5, 1e-3), 8) if dice.chance(0.5) else net.resistor("out", GROUND, 8)
    else:
        net.source("sig", GROUND, wave(0.2, supply / 2))
        net.resistor("sig", "b", dice.size(100, 1e3))
        bjt(net, "vcc", "b", "out", gain)
        net.resistor("out", GROUND, load)
    if shape == "regulator" or dice.chance(0.5):
        net.capacitor("out", GROUND, dice.size(1e-11, 1e-6))
    net.watch("out")
    return net
