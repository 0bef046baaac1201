name: Series RLC circuit
description: A 5 V step makes a coil and a capacitor ring at 5 kHz.

parameters:
  voltage: 5  # V
  R: 10       # ohm
  L: 1e-3     # H
  C: 1e-6     # F

elements:
  supply:    {type: Se, effort: voltage, domain: electrical}
  loop:      1    # parts in series share one current
  resistor:  {type: R, resistance: R}
  coil:      {type: I, inductance: L}
  capacitor: {type: C, capacitance: C}

bonds:
  - supply -> loop -> resistor, coil, capacitor

outputs:
  current: loop.f
  capacitor_voltage: capacitor.e

simulation: {stop: 1e-3}
