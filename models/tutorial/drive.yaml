# yaml-language-server: $schema=../bondsim.schema.json
name: Conveyor drive
include: [std/electrical, std/machines, std/mechanical, cooling.yaml]
tables:
  torque: {file: duty.csv, x: time, y: torque}
elements:
  pack:    {type: battery, full_voltage: 50 V, empty_voltage: 44 V, capacity: 20 A*h}
  motor:   {type: dc_motor, resistance: 0.5 ohm, torque_constant: 0.1 N*m/A, inertia: 5e-4 kg*m^2}
  gearbox: {type: gear, ratio: 20, efficiency: 0.9}
  shaft:   1
  drum:    {type: I, inertia: 0.5 kg*m^2}
  belt:    {type: Se, effort: torque(t)}
  cooling: cooling_loop
bonds:
  - pack -> motor -> gearbox -> shaft -> drum, belt
  - motor.heat -> cooling
outputs:
  speed: drum.f
  winding: motor.heat.e
  charge: pack.state_of_charge
simulation: {stop: 10 min}
