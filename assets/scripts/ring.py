"""Draws a ring of a radius that you choose."""

import math

import golly as g

radius = int(g.getstring("The radius, in cells:", "20", "Ring"))
g.new("Ring")
for x in range(-radius, radius + 1):
    for y in range(-radius, radius + 1):
        if round(math.hypot(x, y)) == radius:
            g.setcell(x, y, 1)
g.fit()
g.show(f"The ring has {g.getpop()} cells.")
