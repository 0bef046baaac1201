name: Dropped bracket
description: A bracket falls half a metre on to a plate and bounces twice. Each impact lasts under a millisecond.

parameters:
  mass: 0.8               # kg
  gravity: 9.81           # m/s^2
  drop_height: 0.5        # m
  contact_stiffness: 5e8  # N/m^1.5
  contact_damping: 0.15   # s/m

elements:
  weight:  {type: Se, effort: mass * gravity, domain: translational}
  fall:    1    # positive downwards
  bracket: {type: I, mass: mass}
  plate:
    type: contact    # q is the penetration, so a negative q is a gap
    stiffness: contact_stiffness
    exponent: 1.5    # Hertz: a rounded corner on a flat
    damping: contact_damping
    initial: {q: -drop_height}

bonds:
  - weight -> fall -> bracket, plate

outputs:
  height: -plate.q
  speed: fall.f
  force: plate.e

simulation: {stop: 1}
