-- Logs what many calls return. calls.txt is the log that Golly 3.3 writes.
local g = golly()
local lines = {}

---@param label string
local function log(label, ...)
    local parts = {label}
    for _, value in ipairs({...}) do
        parts[#parts + 1] = type(value) == "table" and table.concat(value, ",") or tostring(value):gsub("\n", "|")
    end
    lines[#lines + 1] = table.concat(parts, " ")
end

---@param label string
local function log_stepping(label)
    log(label, g.getalgo(), g.getrule(), g.getbase(), g.getstep())
end

g.new("")
g.setalgo("QuickLife")
for _, rule in ipairs({"345/2/4", "B3/S23", "WireWorld", "B3/S23", "B36/S23", "JvN29", "B2/S34H",
                       "R2,C0,M1,S5..9,B7..8,NM:T50,50", "B3/S23"}) do
    g.setbase(3)
    g.setstep(2)
    g.setrule(rule)
    log_stepping("setrule")
end
for _, algorithm in ipairs({"HashLife", "Generations", "JvN", "RuleLoader", "HashLife"}) do
    g.setalgo(algorithm)
    log_stepping("setalgo")
end
g.setrule("B03/S23")
log_stepping("B0")
g.setrule("B3/S23:T30,20")
g.setalgo("Generations")
log_stepping("grid")
g.setrule("B3/S23")
g.setbase(7)
g.setstep(3)
g.new("")
log_stepping("new")

g.run(10)
g.step()
log("empty", g.getgen(), g.hash({0, 0, 5, 5}))
g.setcell(0, 0, 1)
g.run(10)
g.run(10)
log("died", g.getgen())

g.new("")
g.putcells(g.parse("b2o$2o$bo!"), 3, -7)
g.select({0, -9, 4, 4})
g.setbase(5)
g.setstep(1)
g.step()
g.select({})
g.setbase(2)
g.setstep(6)
g.step()
log("hash", g.hash(g.getrect()), g.hash({-9, -15, 14, 12}), g.getgen())
g.reset()
log("reset", g.getbase(), g.getstep(), g.getselrect(), g.getgen())

for _, format in ipairs({"rle", "mc"}) do
    local path = g.getdir("temp") .. "calls." .. format
    g.setalgo("HashLife")
    g.save(path, format)
    g.setalgo("QuickLife")
    g.setbase(3)
    g.open(path)
    log_stepping("open")
end

g.select({1, -9, 8, 7})
g.copy()
log("copy", g.getclipstr(), g.getclip())
for _, mode in ipairs({"or", "copy", "xor", "and"}) do
    g.new("")
    g.putcells(g.parse("7o$7o$7o$7o$7o!"), -1, -1)
    g.setclipstr("x = 5, y = 3, rule = B3/S23\n$2b2o!")
    g.paste(0, 0, mode)
    log(mode, g.getpop(), g.hash(g.getrect()), g.getclip())
end

g.new("")
g.setrule("345/2/4")
g.putcells(g.parse("2AB$ACA$2AB!"))
g.run(3)
log("states", g.hash(g.getrect()), g.getcells(g.getrect()))

local file = assert(io.open("calls.log", "w"))
file:write(table.concat(lines, "\n"), "\n")
file:close()
