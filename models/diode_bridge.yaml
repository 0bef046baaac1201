name: Diode bridge
description: >
  Four ideal diodes rectify a transformer's 12 V into a smoothing capacitor. They conduct in pairs, and between
  the peaks none does.

parameters:
  peak_voltage: 17         # V
  frequency: 50            # Hz
  winding_resistance: 0.8  # ohm
  capacitance: 2.2e-3      # F
  load_resistance: 22      # ohm

elements:
  # Each node is a 0-junction and each branch a 1-junction. The negative output is ground, which needs no bond.
  terminal_a:  {type: 0, domain: electrical}
  terminal_b:  0
  positive:    0
  secondary:   1
  a_to_output: 1
  b_to_output: 1
  ground_to_a: 1
  ground_to_b: 1

  emf:       {type: Se, effort: peak_voltage * sin(2 * pi * frequency * t)}
  winding:   {type: R, resistance: winding_resistance}
  D1:        {type: diode}
  D2:        {type: diode}
  D3:        {type: diode}
  D4:        {type: diode}
  smoothing: {type: C, capacitance: capacitance}
  load:      {type: R, resistance: load_resistance}

bonds:
  - emf -> secondary
  - terminal_b -> secondary -> winding, terminal_a
  - terminal_a -> a_to_output -> D1, positive
  - terminal_b -> b_to_output -> D2, positive
  - ground_to_a -> D3, terminal_a
  - ground_to_b -> D4, terminal_b
  - positive -> smoothing, load

outputs:
  output_voltage: positive.e
  winding_current: secondary.f

simulation: {stop: 0.1}
