name: Battery enclosure
description: >
  A digital PI controller warms a battery pack from -10 to 15 degrees Celsius. The heater is on the housing and
  the sensor on the cells, so the controller acts through a lag.

parameters:
  ambient: 263.15         # K
  target: 288.15          # K
  cell_capacity: 9e3      # J/K, 9 kg of cells
  housing_capacity: 2500  # J/K
  mount_conductance: 12   # W/K, from the housing to the cells
  wall_conductance: 1.5   # W/K, from the housing to the air
  heater_limit: 200       # W
  period: 10              # s
  kp: 25                  # W/K
  ki: 0.005               # W/(K s)
  integral_limit: 50      # W; keeps the integral from winding up while the heater is at its limit

signals:
  error: target - cells.e
  # Both are sampled together, so `demand` reads the integral of the period before.
  integral:
    value: clamp(integral + ki * period * error, 0, integral_limit)
    every: period
  demand:
    value: clamp(kp * error + integral, 0, heater_limit)
    every: period

elements:
  heater:        {type: Sf, flow: demand}
  housing:       {type: 0, domain: thermal}
  housing_heat:  {type: C, capacitance: housing_capacity, initial: {e: ambient}}
  through_mount: 1
  mount:         {type: R, conductance: mount_conductance}
  cells:         0
  cell_heat:     {type: C, capacitance: cell_capacity, initial: {e: ambient}}
  through_wall:  1
  wall:          {type: R, conductance: wall_conductance}
  air:           {type: Se, effort: ambient}

bonds:
  - heater -> housing -> housing_heat, through_mount, through_wall
  - through_mount -> mount, cells
  - cells -> cell_heat
  - through_wall -> wall, air

outputs:
  cell_celsius: cells.e - 273.15
  housing_celsius: housing.e - 273.15
  heater_power: heater.f

simulation: {stop: 10000}
