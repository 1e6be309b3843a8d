-- Searches 2,000 soups, and opens the one that made the rarest object.
local g = golly()

local objects = g.search(2000).objects
local rarest = objects[#objects]
g.new(rarest.samples[1])
g.putcells(g.pattern("hashsoup/C1/" .. rarest.samples[1]))
g.show("Run this soup to get: " .. (rarest.name or rarest.apgcode))
