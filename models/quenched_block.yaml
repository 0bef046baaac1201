name: Quenched block
description: >
  A hot steel block cools in an oil bath. With temperature and entropy flow as the pair, conduction keeps all the
  energy and makes entropy.

parameters:
  block_capacity: 940  # J/K, 2 kg of steel
  block_start: 1100    # K
  bath_capacity: 38e3  # J/K, 20 kg of oil
  bath_start: 320      # K
  conductance: 25      # W/K

elements:
  # q is the entropy gained since the start, so the temperature is start * exp(q / capacity).
  block:    {type: C, energy: block_capacity * block_start * exp(q / block_capacity)}
  bath:     {type: C, energy: bath_capacity * bath_start * exp(q / bath_capacity)}
  in_block: {type: 0, domain: entropic}
  in_bath:  {type: 0, domain: entropic}
  surface:
    type: R
    ports: [steel, oil]
    # One heat flow, divided by the temperature on each side.
    flow:
      steel: conductance * (steel.e - oil.e) / steel.e
      oil: conductance * (oil.e - steel.e) / oil.e

bonds:
  - in_block -> block, surface.steel
  - in_bath -> bath, surface.oil

outputs:
  block_temperature: block.e
  bath_temperature: bath.e
  entropy_made: block.q + bath.q

simulation: {stop: 200}
