name: PI speed control
description: >
  A PI controller holds a motor's speed against a load that comes on at 0.5 s. A linked program can change the
  input `setpoint` during the run. `check` warns of a feedback source: a closed balance does not show stability.

parameters:
  kp: 0.08           # V s/rad
  ki: 1.5            # V/rad
  resistance: 1.5    # ohm
  inductance: 4e-3   # H
  K: 0.03            # N m/A
  inertia: 5e-5      # kg m^2
  damping: 2e-5      # N m s/rad
  load_torque: 0.05  # N m
  load_time: 0.5     # s

signals:    # they carry no power
  setpoint: {input: 150}    # rad/s
  error: setpoint - shaft.f
  error_integral: {rate: error, initial: 0}
  command: kp * error + ki * error_integral

elements:
  amplifier: {type: Se, effort: command, domain: electrical}
  loop:      1
  winding:   {type: R, resistance: resistance}
  coil:      {type: I, inductance: inductance}
  motor:     {type: GY, ratio: K}
  shaft:     {type: 1, domain: rotational}
  rotor:     {type: I, inertia: inertia}
  bearing:   {type: R, damping: damping}
  load:      {type: Se, effort: load_torque * step(t - load_time)}    # its bond points in, so it brakes

bonds:
  - amplifier -> loop -> motor -> shaft
  - loop -> winding, coil
  - shaft -> rotor, bearing, load

outputs:
  speed: shaft.f
  voltage: amplifier.e

simulation: {stop: 1}
