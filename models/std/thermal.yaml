description: Heat storage and transfer, in absolute temperatures

components:
  thermal_mass:
    description: A body of one temperature, heat.e, which the heat flow into it raises at the rate flow / heat_capacity.
    parameters:
      heat_capacity: 1 kJ/K # the mass times its specific heat
      temperature: 20 degC # at the start
    ports: [heat]
    valid:
      above_absolute_zero: heat.e >= 0
      no_negative_heat_capacity: heat_capacity >= 0
    elements:
      heat: {type: 0, domain: thermal}
      body: {type: C, capacitance: heat_capacity, initial: {e: temperature}}
    bonds:
      - heat -> body

  wall:
    description: Conduction that stores no heat. The flow from in to out is conductance * (in.e - out.e).
    parameters:
      conductance: 1 W/K # the conductivity times the area, over the thickness
    ports: [in, out]
    valid:
      no_negative_conductance: conductance >= 0
    elements:
      in: {type: 0, domain: thermal}
      out: {type: 0, domain: thermal}
      through: 1
      conduction: {type: R, conductance: conductance}
    bonds:
      - in -> through -> out, conduction

  convection:
    description: >
      Transfer between a surface and a fluid. With d = in.e - out.e, the flow from in to out is
      coefficient * area * d * abs(d / reference_difference)^exponent.
    parameters:
      coefficient: 10 W/(m^2*K) # at the reference difference
      area: 1 m^2 # of the surface
      exponent: 0 # 0 for forced convection; 0.25 for natural, or 0.33 if that is turbulent
      reference_difference: 1 K # the difference at which the coefficient is given
    ports: [in, out]
    valid:
      no_negative_coefficient: coefficient >= 0
      no_negative_area: area >= 0
      flow_rises_with_difference: exponent > -1
      positive_reference_difference: reference_difference > 0
    elements:
      in: {type: 0, domain: thermal}
      out: {type: 0, domain: thermal}
      through: 1
      film:
        type: R
        # The 1e-12 keeps the slope finite and above 0 at equal temperatures.
        flow: coefficient * area * e * ((e / reference_difference)^2 + 1e-12)^(exponent / 2)
    bonds:
      - in -> through -> out, film

  radiation:
    description: >
      The law of Stefan and Boltzmann. The flow from in to out is emissivity * area * sigma * (in.e^4 - out.e^4).
    parameters:
      emissivity: 0.9 # from 0 to 1, times the view factor
      area: 1 m^2 # of the surface
    ports: [in, out]
    valid:
      above_absolute_zero: in.e >= 0 and out.e >= 0
      possible_emissivity: emissivity >= 0 and emissivity <= 1
      no_negative_area: area >= 0
    elements:
      in: {type: 0, domain: thermal}
      out: {type: 0, domain: thermal}
      through: 1
      exchange:
        type: R
        # Odd powers leave a shield with no mass one temperature, where even ones also allow its negative.
        flow: 5.670374419e-8 * emissivity * area * (in.e^3 * abs(in.e) - out.e^3 * abs(out.e))
        range: {in.e: [0, inf], out.e: [0, inf]}
    bonds:
      - in -> through -> out, exchange

  coolant_pipe:
    description: >
      A stream from in to out through a row of stirred segments, each of which exchanges heat with the port heat. The
      stream must come from and go on to an Se, or other pipes whose streams add up to the same.
    parameters:
      mass_flow: 0.05 kg/s # from in to out; it may stop or reverse
      specific_heat: 4186 J/(kg*K) # of the coolant
      mass: 0.1 kg # of the coolant in the pipe
      conductance: 50 W/K # between all of the coolant and the port heat
      segments: 5 # more of them mix the stream less
      temperature: 20 degC # at the start
      end_conductance: 1e-6 W/K # to each end; it gives a joint of two pipes a temperature while the stream stands
    ports: [in, out, heat]
    signals:
      outlet_temperature: cell[segments].e
    valid:
      positive_specific_heat: specific_heat > 0
      no_negative_mass: mass >= 0
      no_negative_conductance: conductance >= 0
      no_negative_end_conductance: end_conductance >= 0
      has_segments: segments >= 1
    elements:
      in: {type: 0, domain: thermal}
      out: {type: 0, domain: thermal}
      heat: {type: 0, domain: thermal}
      cell[0]: 0
      outflow: {type: advection, rate: mass_flow * specific_heat}
      first: 1
      last: 1
      inlet: {type: R, conductance: end_conductance}
      outlet: {type: R, conductance: end_conductance}
    bonds:
      - in -> cell[0] -> first -> cell[1], inlet
      - cell[segments] -> outflow -> out
      - cell[segments] -> last -> out, outlet
    repeat:
      - for: {k: 1..segments}
        valid:
          above_absolute_zero[k]: cell[k].e >= 0
        elements:
          inflow[k]: {type: advection, rate: mass_flow * specific_heat}
          cell[k]: 0
          coolant[k]: {type: C, capacitance: mass * specific_heat / segments, initial: {e: temperature}}
          film[k]: {type: wall, conductance: conductance / segments}
        bonds:
          - cell[k-1] -> inflow[k] -> cell[k] -> coolant[k]
          - heat -> film[k] -> cell[k]
