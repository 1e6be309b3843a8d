"""Runs the pattern for 1,000 generations, and goes back to where its population was greatest."""

import golly as g

peak, peak_generation = int(g.getpop()), g.getgen()
for _ in range(1000):
    g.run(1)
    if int(g.getpop()) > peak:
        peak, peak_generation = int(g.getpop()), g.getgen()
g.rewind(peak_generation)
g.show(f"The population peaks at {peak}, in generation {peak_generation}.")
