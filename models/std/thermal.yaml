description: Heat transfer
components:
  wall:
    description: Conducts heat from hot to cold
    parameters: {G: 1 W/K}
    ports: [hot, cold]
    elements:
      hot: {type: 0, domain: thermal}
      cold: 0
      through: 1
      conduction: {type: R, conductance: G}
    bonds:
      - hot -> through -> cold, conduction
