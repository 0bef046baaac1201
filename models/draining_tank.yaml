name: Draining tank
description: Water runs out through a sharp-edged hole in the bottom of a tank, by Torricelli's law.

parameters:
  density: 998       # kg/m^3
  gravity: 9.81      # m/s^2
  tank_area: 0.5     # m^2
  start_level: 1.2   # m
  hole_area: 5e-4    # m^2
  discharge_coefficient: 0.61

elements:
  bottom: {type: 0, domain: hydraulic}    # the pressure above that of the air
  tank:
    type: C
    compliance: tank_area / (density * gravity)
    initial: {q: tank_area * start_level}
  hole:
    type: R
    # The tank sets the pressure, so the engine solves this law for the flow.
    effort: density / 2 * f * abs(f) / (discharge_coefficient * hole_area)^2

bonds:
  - bottom -> tank, hole

outputs:
  level: tank.q / tank_area
  outflow: hole.f

simulation: {stop: 700}
