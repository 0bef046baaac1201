name: Three-phase inverter
description: >
  Six ideal switches, each with a diode across it, feed a star-connected load by sine-triangle modulation.
  In the dead time both switches of a leg are open, and a diode carries its current.

parameters:
  bus_voltage: 400         # V
  frequency: 50            # Hz
  carrier_frequency: 5e3   # Hz
  modulation: 0.8
  dead_time: 2e-6          # s
  resistance: 8            # ohm
  inductance: 0.015        # H
  dead_band: 2 * dead_time * carrier_frequency    # how far the carrier moves in half the dead time

signals:
  carrier: 4 * abs(mod(carrier_frequency * t + 0.5, 1) - 0.5) - 1    # a triangle between -1 and 1

elements:
  bus:  {type: Se, effort: bus_voltage, domain: electrical}
  rail: 0    # the positive rail; the negative one is ground
  star: 0    # tied to nothing else, so only two of the three currents are independent

bonds:
  - bus -> rail

repeat:
  - for: {k: 1..3}
    signals:
      demand[k]: modulation * sin(2 * pi * (frequency * t - (k - 1) / 3))
    elements:
      leg[k]: 0
      high_switch[k]:
        type: switch
        closed: demand[k] > carrier + dead_band
      low_switch[k]:
        type: switch
        closed: demand[k] < carrier - dead_band
      high_diode[k]:  {type: diode}
      low_diode[k]:   {type: diode}
      from_rail[k]:   1
      to_rail[k]:     1
      from_ground[k]: 1
      phase[k]:       1
      load[k]:        {type: R, resistance: resistance}
      coil[k]:        {type: I, inductance: inductance}
    bonds:
      - rail -> from_rail[k] -> high_switch[k], leg[k]
      - leg[k] -> to_rail[k] -> high_diode[k], rail
      - leg[k] -> low_switch[k]
      - from_ground[k] -> low_diode[k], leg[k]
      - leg[k] -> phase[k] -> load[k], coil[k], star

outputs:
  current_a: phase[1].f
  current_b: phase[2].f
  current_c: phase[3].f

simulation: {stop: 0.04}
