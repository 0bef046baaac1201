name: Loudspeaker
description: A 16 cm woofer in a sealed box plays a 60 Hz tone.

parameters:
  amplitude: 4               # V
  frequency: 60              # Hz
  coil_resistance: 6.2       # ohm
  coil_inductance: 6e-4      # H
  force_factor: 7            # T m
  moving_mass: 0.015         # kg
  suspension_stiffness: 950  # N/m
  suspension_damping: 1.2    # N s/m
  cone_area: 0.0135          # m^2
  box_volume: 0.015          # m^3
  air_modulus: 1.4 * 101325  # Pa, adiabatic

elements:
  amplifier:  {type: Se, effort: amplitude * sin(2 * pi * frequency * t), domain: electrical}
  loop:       1
  wire:       {type: R, resistance: coil_resistance}
  coil:       {type: I, inductance: coil_inductance}
  magnet:     {type: GY, ratio: force_factor}
  motion:     {type: 1, domain: translational}
  cone:       {type: I, mass: moving_mass}
  suspension: {type: C, stiffness: suspension_stiffness}
  losses:     {type: R, damping: suspension_damping}
  piston:     {type: TF, ratio: cone_area}    # force = area * pressure
  box:        {type: C, compliance: box_volume / air_modulus, domain: hydraulic}

bonds:
  - amplifier -> loop -> magnet -> motion -> piston -> box
  - loop -> wire, coil
  - motion -> cone, suspension, losses

outputs:
  current: loop.f
  excursion: suspension.q
  box_pressure: box.e

simulation: {stop: 0.1}
