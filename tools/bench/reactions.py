"""A seeded random network of reactions A + B = C + D, as a model and as SciPy's LSODA solves it.

    reactions.py      prints the first species' amount at the end, as a row of CSV
"""
import math
import random

SPECIES, REACTIONS, STOP = 1100, 24_000, 10.0
RT = 8.314462618 * 298.15


def network() -> tuple[list[float], list[float], list[tuple[list[int], float]]]:
    """Each species' amount and potential; each reaction's four species, downhill, and its rate constant."""
    draw = random.Random(1)
    amounts = [round(10 ** draw.uniform(-4, -1), 6) for _ in range(SPECIES)]
    potentials = [float(round(draw.uniform(-2e4, 0))) for _ in range(SPECIES)]
    reactions = []
    for _ in range(REACTIONS):
        a, b, c, d = draw.sample(range(SPECIES), 4)
        is_downhill = potentials[a] + potentials[b] >= potentials[c] + potentials[d]
        reactions.append(([a, b, c, d] if is_downhill else [c, d, a, b], round(10 ** draw.uniform(-1, 5), 3)))
    return amounts, potentials, reactions


def model() -> str:
    amounts, potentials, reactions = network()
    elements = [f"S{k}: {{type: species, amount: {amounts[k]}, potential: {potentials[k]}}}" for k in range(SPECIES)]
    bonds = []
    for k, ((a, b, c, d), rate) in enumerate(reactions):
        elements.append(f"r{k}: {{type: reaction, rate: {rate}, potential: {potentials[a] + potentials[b]}}}")
        bonds += [f"S{a} -> r{k} -> S{c}, S{d}", f"S{b} -> r{k}"]
    return ("include: [std/chemical]\nelements:\n" + "".join(f"  {line}\n" for line in elements) + "bonds:\n"
            + "".join(f"  - {line}\n" for line in bonds)
            + f"outputs: {{y: S0.store.q}}\nsimulation: {{stop: {STOP}}}\n")


def main() -> None:
    import numpy
    from scipy.integrate import solve_ivp
    from scipy.sparse import csr_matrix

    amounts, potentials, reactions = network()
    species = numpy.array([four for four, _ in reactions])
    forward = numpy.array([rate for _, rate in reactions])
    back = forward * [math.exp((potentials[c] + potentials[d] - potentials[a] - potentials[b]) / RT)
                      for (a, b, c, d), _ in reactions]
    places = (numpy.repeat(numpy.arange(REACTIONS), 4), species.ravel())
    stoichiometry = csr_matrix((numpy.tile([-1.0, -1.0, 1.0, 1.0], REACTIONS), places)).T.tocsr()

    def rates(_: float, x: list[float]) -> object:
        a, b, c, d = numpy.asarray(x)[species.T]
        return stoichiometry @ (forward * a * b - back * c * d)

    def jacobian(_: float, x: list[float]) -> object:
        a, b, c, d = numpy.asarray(x)[species.T]
        slopes = numpy.column_stack([forward * b, forward * a, -back * d, -back * c])
        return (stoichiometry @ csr_matrix((slopes.ravel(), places))).toarray()

    result = solve_ivp(rates, [0, STOP], amounts, method="LSODA", jac=jacobian, rtol=1e-8, atol=1e-12)
    print(f"{STOP},{result.y[0, -1]}")


if __name__ == "__main__":
    main()
