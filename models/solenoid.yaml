name: Solenoid
description: >
  A coil pulls a plunger against a spring. One stored energy, of flux linkage and air gap, gives both the current
  and the force, so the two cannot disagree.

parameters:
  voltage: 24             # V
  resistance: 20          # ohm
  closed_inductance: 0.4  # H, with no gap
  halving_gap: 2e-3       # m, the gap at which the inductance has halved
  open_gap: 4e-3          # m
  plunger_mass: 0.04      # kg
  stiffness: 25e3         # N/m
  damping: 12             # N s/m

functions:
  L(x): closed_inductance / (1 + x / halving_gap)

elements:
  supply:  {type: Se, effort: voltage, domain: electrical}
  loop:    1
  winding: {type: R, resistance: resistance}
  field:
    type: storage
    ports: {coil: I, gap: C}
    energy: coil.p^2 / (2 * L(gap.q))
    range: {gap.q: [0, inf]}    # where its energy is to be bounded below
    initial: {gap.q: open_gap}
  motion:  {type: 1, domain: translational}    # positive as the gap opens
  plunger: {type: I, mass: plunger_mass}
  spring:  {type: C, stiffness: stiffness}
  guide:   {type: R, damping: damping}

bonds:
  - supply -> loop -> winding, field.coil
  - motion -> field.gap, plunger, spring, guide

outputs:
  current: loop.f
  air_gap: field.gap.q

simulation: {stop: 0.08}
