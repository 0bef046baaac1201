name: Isomerisation
description: >
  Freshly dissolved alpha-glucose turns into beta-glucose until their chemical potentials are level.
  At constant temperature and pressure, the stored energy is the Gibbs energy.

parameters:
  RT: 8.314 * 293.15    # J/mol
  forward_rate: 1.6e-4  # 1/s
  equilibrium: 1.75     # beta over alpha
  alpha_start: 0.495    # mol
  beta_start: 0.005     # mol

elements:
  # q is the amount in mol. The effort is the chemical potential, RT log(q) plus a constant.
  alpha:
    type: C
    energy: RT * q * (log(q) - 1)
    range: {q: [0, inf]}
    initial: {q: alpha_start}
  beta:
    type: C
    energy: RT * q * (log(q / equilibrium) - 1)
    range: {q: [0, inf]}
    initial: {q: beta_start}
  alpha_pool: {type: 0, domain: chemical}
  beta_pool: 0
  conversion: 1    # each mole that leaves one pool enters the other
  reaction:
    type: R
    # Mass action, written in the affinity e. Flow and affinity have one sign, so it only dissipates.
    flow: forward_rate * alpha.q * (1 - exp(-e / RT))
    range: {alpha.q: [0, inf]}

bonds:
  - alpha_pool -> conversion -> beta_pool
  - alpha_pool -> alpha
  - beta_pool -> beta
  - conversion -> reaction

outputs:
  alpha_amount: alpha.q
  beta_amount: beta.q
  affinity: reaction.e

simulation: {stop: 20000}
