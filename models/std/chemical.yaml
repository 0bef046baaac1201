description: Ideal solutions at constant temperature and pressure, where the stored energy is Gibbs's

functions:
  molar_thermal_energy(temperature): 8.314462618 * temperature

components:
  species:
    description: >
      An amount store.q of one substance, whose effort is its chemical potential,
      potential + R * temperature * log(concentration / (1 mol/L)). Below the concentration trace, the logarithm goes on
      as its tangent, so the amount may be 0.
    parameters:
      amount: 0 mol # at the start
      volume: 1 L # of the solution
      potential: 0 J/mol # the chemical potential at 1 mol/L
      temperature: 25 degC # the same as that of its reactions
      trace: 1e-12 mol/L # far below any concentration that matters
    ports: [in]
    signals:
      concentration: store.q / volume
      RT: molar_thermal_energy(temperature)
      least: trace * volume
      standard: 1000 * volume
    elements:
      in: {type: 0, domain: chemical}
      store:
        type: C
        energy: >
          potential * q + RT * (max(q, least) * (log(max(q, least) / standard) - 1)
          + min(q - least, 0) * log(least / standard) + min(q - least, 0)^2 / (2 * least))
        initial: {q: amount}
    bonds:
      - in -> store

  reaction:
    description: >
      Reversible mass action, with a bond from each reactant to in and from out to each product; a bond given twice
      counts twice. It runs forwards at rate * (exp((in.e - potential) / RT) - exp((out.e - potential) / RT)).
    parameters:
      rate: 1 mol/s # forwards, with each reactant at 1 mol/L and no products
      potential: 0 J/mol # the sum of the reactants' potentials at 1 mol/L
      temperature: 25 degC # the same as that of its species
    ports: [in, out]
    signals:
      RT: molar_thermal_energy(temperature)
    elements:
      in: {type: 1, domain: chemical}
      out: {type: 1, domain: chemical}
      products: 0
      kinetics:
        type: R
        ports: [forward, reverse]
        flow:
          forward: rate * (exp((forward.e - potential) / RT) - exp((reverse.e - potential) / RT))
          reverse: rate * (exp((reverse.e - potential) / RT) - exp((forward.e - potential) / RT))
    bonds:
      - in -> kinetics.forward
      - products -> kinetics.reverse, out
