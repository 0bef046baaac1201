name: Heat sink
description: A power transistor on a heat sink loses 25 W for two minutes, then cools down.

parameters:
  loss: 25             # W
  on_time: 120         # s
  ambient: 298.15      # K
  package_capacity: 2  # J/K
  pad_resistance: 0.9  # K/W
  sink_capacity: 90    # J/K, 100 g of aluminium
  fin_resistance: 1.8  # K/W

elements:
  chip:         {type: Sf, flow: loss * (1 - step(t - on_time))}
  package:      {type: 0, domain: thermal}    # one temperature; here the flow is heat, in W
  package_heat: {type: C, capacitance: package_capacity, initial: {e: ambient}}
  through_pad:  1                             # one heat flow; the R takes the drop in temperature
  pad:          {type: R, resistance: pad_resistance}
  sink:         0
  sink_heat:    {type: C, capacitance: sink_capacity, initial: {e: ambient}}
  through_fins: 1
  fins:         {type: R, resistance: fin_resistance}
  air:          {type: Se, effort: ambient}

bonds:
  - chip -> package -> through_pad -> sink -> through_fins -> air
  - package -> package_heat
  - through_pad -> pad
  - sink -> sink_heat
  - through_fins -> fins

outputs:
  package_rise: package.e - ambient
  sink_rise: sink.e - ambient

simulation: {stop: 400}
