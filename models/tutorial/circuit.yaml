# yaml-language-server: $schema=../bondsim.schema.json
name: First circuit
parameters:
  R: 1 kohm
  C: 100 uF
elements:
  supply:    {type: Se, effort: 10 V}
  loop:      1
  resistor:  {type: R, resistance: R}
  capacitor: {type: C, capacitance: C}
bonds:
  - supply -> loop -> resistor, capacitor
outputs:
  voltage: capacitor.e
simulation: {stop: 2 s}
