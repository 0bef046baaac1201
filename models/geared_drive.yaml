name: Geared drive
description: >
  A motor runs a drum up through a rigid gearbox. The two inertias turn together, so they make one state:
  `check` lists one of them in derivative causality.

parameters:
  torque: 2.5          # N m
  motor_inertia: 1e-3  # kg m^2
  reduction: 20
  drum_inertia: 1.2    # kg m^2
  drum_damping: 4      # N m s/rad

elements:
  drive:      {type: Se, effort: torque, domain: rotational}
  fast_shaft: 1
  rotor:      {type: I, inertia: motor_inertia}
  gearbox:    {type: TF, ratio: 1 / reduction}    # speed out = ratio * speed in
  slow_shaft: {type: 1, domain: rotational}
  drum:       {type: I, inertia: drum_inertia}
  drag:       {type: R, damping: drum_damping}

bonds:
  - drive -> fast_shaft -> gearbox -> slow_shaft
  - fast_shaft -> rotor
  - slow_shaft -> drum, drag

outputs:
  motor_speed: rotor.f
  drum_speed: drum.f

simulation: {stop: 2}
