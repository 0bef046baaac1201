name: Buck converter
description: >
  Steps 12 V down to 5 V with an ideal switch and diode. In the overshoot after the start, the choke's current
  falls to zero in each period, and the causality changes with it.

parameters:
  input_voltage: 12       # V
  frequency: 200e3        # Hz
  duty: 0.42
  inductance: 22e-6       # H
  choke_resistance: 0.03  # ohm
  capacitance: 47e-6      # F
  load_resistance: 2.5    # ohm

elements:
  supply:      {type: Se, effort: input_voltage, domain: electrical}
  high_side:   1
  transistor:
    type: switch
    closed: mod(t, 1 / frequency) < duty / frequency
  switch_node: 0
  low_side:    1    # from ground, which needs no bond, to the switch node
  freewheel:   {type: diode}
  series:      1
  choke:       {type: I, inductance: inductance}
  copper:      {type: R, resistance: choke_resistance}
  rail:        0
  smoothing:   {type: C, capacitance: capacitance}
  load:        {type: R, resistance: load_resistance}

bonds:
  - supply -> high_side -> transistor, switch_node
  - low_side -> freewheel, switch_node
  - switch_node -> series -> choke, copper, rail
  - rail -> smoothing, load

outputs:
  output_voltage: rail.e
  choke_current: choke.f

simulation: {stop: 3e-3}
