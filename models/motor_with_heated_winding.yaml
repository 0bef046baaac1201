name: Motor with a heated winding
description: >
  A motor drives a fan. Its winding's loss warms the copper, whose resistance rises, so the motor slows down.
  The time constants run from milliseconds to minutes.

parameters:
  voltage: 24             # V
  cold_resistance: 1.2    # ohm, at the ambient temperature
  copper_slope: 0.0039    # 1/K
  inductance: 2e-3        # H
  K: 0.06                 # N m/A
  inertia: 3e-4           # kg m^2
  fan_drag: 2e-6          # N m s^2/rad^2
  heat_capacity: 25       # J/K
  thermal_resistance: 4   # K/W
  ambient: 293.15         # K

elements:
  supply: {type: Se, effort: voltage, domain: electrical}
  loop:   1
  coil:   {type: I, inductance: inductance}
  winding:
    type: RS    # a resistor whose loss comes out of its second bond as heat
    resistance: cold_resistance * (1 + copper_slope * (copper.e - ambient))
    range: {copper.e: [200, 500]}    # far colder, this straight line would give a negative resistance
  motor:  {type: GY, ratio: K}

  shaft:  {type: 1, domain: rotational}
  rotor:  {type: I, inertia: inertia}
  fan:    {type: R, effort: fan_drag * f * abs(f)}

  copper:  {type: 0, domain: thermal}
  heat:    {type: C, capacitance: heat_capacity, initial: {e: ambient}}
  casing:  1
  cooling: {type: R, resistance: thermal_resistance}
  air:     {type: Se, effort: ambient}

bonds:
  - supply -> loop -> motor -> shaft -> rotor, fan
  - loop -> coil, winding
  - winding -> copper -> heat, casing
  - casing -> cooling, air

outputs:
  current: loop.f
  speed: shaft.f
  temperature_rise: copper.e - ambient

simulation: {stop: 400}
