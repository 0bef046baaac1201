# yaml-language-server: $schema=../bondsim.schema.json
include: [std/thermal]
components:
  cooling_loop:
    description: Water carries heat from a jacket to a radiator in the air.
    parameters:
      flow: 10 g/s
      ambient: 20 degC
    ports: [hot]
    elements:
      hot:      {type: 0, domain: thermal}
      jacket:   {type: coolant_pipe, mass_flow: flow, mass: 50 g, conductance: 8 W/K, temperature: ambient}
      radiator: {type: coolant_pipe, mass_flow: flow, mass: 100 g, conductance: 40 W/K, temperature: ambient}
      fins:     {type: convection, coefficient: 40 W/(m^2*K), area: 0.2 m^2}
      air:      {type: Se, effort: ambient}
    bonds:
      - hot -> jacket.heat
      - jacket -> radiator -> jacket
      - radiator.heat -> fins -> air
