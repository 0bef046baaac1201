# yaml-language-server: $schema=../bondsim.schema.json
name: Motor
include: [std/machines]
elements:
  supply: {type: Se, effort: 24 V}
  motor:  {type: dc_motor, resistance: 0.5 ohm, torque_constant: 0.1 N*m/A, inertia: 5e-4 kg*m^2}
  load:   {type: Se, effort: 0.5 N*m}
bonds:
  - supply -> motor -> load
outputs:
  speed: motor.out.f
simulation: {stop: 0.2 s}
