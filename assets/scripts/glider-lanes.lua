-- Sends a glider at a block along each lane, and prints what is left.
local g = golly()

g.new("Glider lanes")
g.setrule("B3/S23")
for lane = -7, 6 do
    g.new("")
    g.putcells(g.parse("bo$2bo$3o!"), lane - 10, -10)
    g.putcells(g.pattern("block"))
    local left = {}
    for _, object in ipairs(g.census().objects) do
        left[#left + 1] = object.count .. " x " .. (object.name or object.apgcode)
    end
    print("lane " .. lane .. ": " .. (#left > 0 and table.concat(left, ", ") or "nothing"))
end
