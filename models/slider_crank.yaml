name: Slider-crank
description: >
  A steady torque runs up a flywheel that drives a piston through a light, rigid rod. The piston's mass depends
  on the flywheel through a ratio that is zero at both dead centres.

parameters:
  torque: 3               # N m
  flywheel_inertia: 0.01  # kg m^2
  bearing_damping: 0.02   # N m s/rad
  crank: 0.05             # m
  rod: 0.16               # m
  piston_mass: 1.5        # kg
  piston_damping: 30      # N s/m

signals:
  angle: {rate: shaft.f, initial: 0}
  reach: sqrt(rod^2 - (crank * sin(angle))^2)    # the rod's length along the cylinder

elements:
  drive:    {type: Se, effort: torque, domain: rotational}
  shaft:    1
  flywheel: {type: I, inertia: flywheel_inertia}
  bearing:  {type: R, damping: bearing_damping}
  linkage:
    type: TF
    ratio: -crank * sin(angle) * (1 + crank * cos(angle) / reach)    # d(position)/d(angle)
  slide:    {type: 1, domain: translational}
  piston:   {type: I, mass: piston_mass}
  oil_film: {type: R, damping: piston_damping}

bonds:
  - drive -> shaft -> linkage -> slide
  - shaft -> flywheel, bearing
  - slide -> piston, oil_film

outputs:
  speed: shaft.f
  position: crank * cos(angle) + reach

simulation: {stop: 1}
