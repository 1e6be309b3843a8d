-- Tries 50 small soups, and leaves the one that takes longest to settle.
local g = golly()

local longest, best = -1, {}
for _ = 1, 50 do
    g.new("Longest life")
    g.select({0, 0, 6, 6})
    g.randfill(45)
    g.select({})
    local lifespan = g.census().lifespan or 0
    if lifespan > longest then
        longest, best = lifespan, g.getcells(g.getrect())
    end
end
g.new("Longest life")
g.putcells(best)
g.show("This soup settles after " .. longest .. " generations.")
