name: Quarter car
description: One corner of a car drives over a speed hump. Motion is measured from rest, so weight drops out.

parameters:
  body_mass: 320          # kg
  wheel_mass: 40          # kg
  spring_stiffness: 22e3  # N/m
  damping: 1500           # N s/m
  tyre_stiffness: 190e3   # N/m
  hump_height: 0.05       # m
  crossing_time: 0.4      # s

signals:
  # The hump is one period of a raised cosine; this is its rate of rise.
  road_speed: if(t < crossing_time, pi * hump_height / crossing_time * sin(2 * pi * t / crossing_time), 0)
  body_height: {rate: body.f, initial: 0}

elements:
  road:         {type: Sf, flow: road_speed, domain: translational}
  tyre_force:   0    # one force; the tyre takes up the difference of the speeds
  tyre:         {type: C, stiffness: tyre_stiffness}
  wheel_motion: 1
  wheel:        {type: I, mass: wheel_mass}
  strut_force:  0
  strut_motion: 1    # spring and damper are side by side, so they share one speed
  spring:       {type: C, stiffness: spring_stiffness}
  damper:       {type: R, damping: damping}
  body:         {type: I, mass: body_mass}

bonds:
  - road -> tyre_force -> wheel_motion -> strut_force -> body
  - tyre_force -> tyre
  - wheel_motion -> wheel
  - strut_force -> strut_motion -> spring, damper

outputs:
  height: body_height
  travel: spring.q
  tyre_load: tyre.e

simulation: {stop: 3}
