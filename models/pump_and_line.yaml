name: Pump and line
description: >
  A gear pump runs up and drives oil along 20 m of pipe to a throttle. The pipe is cut into N segments, so
  pressure waves travel along it. Try --set N=100.

parameters:
  N: 10
  pump_speed: 157                  # rad/s
  run_up_time: 0.02                # s
  displacement: 16e-6 / (2 * pi)   # m^3/rad
  outlet_volume: 2e-4              # m^3
  density: 870                     # kg/m^3
  bulk_modulus: 1.4e9              # Pa
  viscosity: 0.04                  # Pa s
  length: 20                       # m
  bore: 0.012                      # m
  throttle_area: 2.6e-6            # m^2, effective
  laminar_flow: 3e-5               # m^3/s; below it the throttle's pressure drop is linear
  area: pi * bore^2 / 4
  segment_inertance: density * length / N / area
  segment_compliance: area * length / N / bulk_modulus
  segment_resistance: 128 * viscosity * length / N / (pi * bore^4)    # Hagen-Poiseuille

elements:
  drive:   {type: Sf, flow: pump_speed * (1 - exp(-t / run_up_time)), domain: rotational}
  pump:    {type: TF, ratio: displacement}    # oil flow = displacement * speed
  node[0]: {type: 0, domain: hydraulic}
  outlet:  {type: C, compliance: outlet_volume / bulk_modulus}
  throttle:
    type: R
    effort: density / (2 * throttle_area^2) * f * sqrt(f^2 + laminar_flow^2)

bonds:
  - drive -> pump -> node[0] -> outlet
  - node[N] -> throttle

repeat:
  - for: {k: 1..N}
    elements:
      segment[k]: 1
      column[k]:  {type: I, inertance: segment_inertance}
      wall[k]:    {type: R, resistance: segment_resistance}
      node[k]:    0
      oil[k]:     {type: C, compliance: segment_compliance}
    bonds:
      - node[k-1] -> segment[k] -> node[k] -> oil[k]
      - segment[k] -> column[k], wall[k]

outputs:
  pump_pressure: outlet.e
  delivery: throttle.f
  torque: drive.e

simulation: {stop: 0.4}
