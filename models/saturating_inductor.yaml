name: Saturating inductor
description: >
  A coil on a gapped iron core is switched on to the mains at a zero crossing. The flux overshoots, the iron
  saturates, and the current surges.

parameters:
  peak_voltage: 325    # V
  frequency: 50        # Hz
  resistance: 4        # ohm
  turns: 800
  core_area: 1e-3      # m^2
  core_length: 0.25    # m
  gap_length: 5e-4     # m
  relative_permeability: 3000
  knee: 1.4            # T, where the iron's reluctance has doubled
  mu0: 4e-7 * pi       # H/m
  core_reluctance: core_length / (relative_permeability * mu0 * core_area)
  gap_reluctance: gap_length / (mu0 * core_area)

elements:
  mains:   {type: Se, effort: peak_voltage * sin(2 * pi * frequency * t), domain: electrical}
  loop:    1
  copper:  {type: R, resistance: resistance}
  winding: {type: GY, ratio: turns}       # voltage = turns * rate of flux, magnetomotive force = turns * current
  path:    {type: 1, domain: magnetic}    # one flux through iron and air
  # A reluctance stores energy, so it is a C whose q is the flux.
  iron:
    type: C
    effort: core_reluctance * q * (1 + (q / (knee * core_area))^8)
  gap:     {type: C, stiffness: gap_reluctance}

bonds:
  - mains -> loop -> winding -> path
  - loop -> copper
  - path -> iron, gap

outputs:
  current: loop.f
  flux_density: iron.q / core_area

simulation: {stop: 0.1}
