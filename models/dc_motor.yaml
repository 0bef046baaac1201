name: DC motor
description: A small permanent-magnet motor, switched on to 12 V at 0.05 s.

parameters:
  voltage: 12       # V
  resistance: 1.5   # ohm
  inductance: 4e-3  # H
  K: 0.03           # N m/A, which is also V s/rad
  inertia: 5e-5     # kg m^2
  damping: 2e-5     # N m s/rad

elements:
  supply:  {type: Se, effort: voltage * step(t - 0.05), domain: electrical}
  loop:    1                                # one current; the voltages add up
  winding: {type: R, resistance: resistance}
  coil:    {type: I, inductance: inductance}
  motor:   {type: GY, ratio: K}             # torque = K * current, back EMF = K * speed
  shaft:   {type: 1, domain: rotational}    # one speed; the torques add up
  rotor:   {type: I, inertia: inertia}
  bearing: {type: R, damping: damping}

bonds:
  - supply -> loop -> motor -> shaft
  - loop -> winding, coil
  - shaft -> rotor, bearing

outputs:
  current: coil.f
  speed: rotor.f

simulation: {stop: 0.5}
