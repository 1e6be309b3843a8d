-- Adds to standard Lua the functions and the behaviour that Golly's scripts expect.
-- luacheck: globals golly gollylib describe print pcall xpcall dofile loadfile io os coroutine

local host = ...

---@return table
function golly()
    local calls = {}
    for name, call in pairs(host.calls) do
        calls[name] = call
    end
    calls.open = function(path, ...)
        if tostring(path):lower():find("%.lua$") then
            return dofile(path)
        end
        host.calls.open(path, ...)
    end
    return calls
end
gollylib = golly

for index = #host.folders, 1, -1 do
    local folder = host.folders[index]
    package.path = folder .. "/?.lua;" .. folder .. "/?/init.lua;" .. package.path
end

-- Makes relative paths start from the script's folder. The working directory cannot change, since the window shares it.
---@param use function
---@return function
local function in_folder(use)
    return function(path, ...)
        return use(type(path) == "string" and host.resolve(path) or path, ...)
    end
end
io.open, io.lines, os.remove = in_folder(io.open), in_folder(io.lines), in_folder(os.remove)
io.input, io.output = in_folder(io.input), in_folder(io.output)
dofile, loadfile = in_folder(dofile), in_folder(loadfile)
local rename = in_folder(os.rename)
os.rename = function(from, to)
    return rename(from, host.resolve(to))
end

-- The standard os.exit would end the whole program, and not only the script.
os.exit = function()
    host.calls.exit()
end

function print(...)
    local parts = table.pack(...)
    for index = 1, parts.n do
        parts[index] = tostring(parts[index])
    end
    host.write(table.concat(parts, "\t") .. "\n")
end

---@param value any
---@param depth integer
---@return string
local function format_value(value, depth)
    if type(value) ~= "table" or depth > 3 then
        return tostring(value)
    end
    local parts = {}
    for key, field in pairs(value) do
        local name = type(key) == "string" and key .. " = " or ""
        parts[#parts + 1] = name .. format_value(field, depth + 1)
    end
    return "{" .. table.concat(parts, ", ") .. "}"
end

-- Like print, but it shows what is in a table.
function describe(...)
    local parts = table.pack(...)
    for index = 1, parts.n do
        parts[index] = format_value(parts[index], 1)
    end
    print(table.unpack(parts, 1, parts.n))
end

-- Scripts expect errors to be strings.
local function error_as_string(failure)
    return host.message_of(failure) or failure
end

-- Handles the results of a protected call. Once a stopped script's grace period is over, it cannot catch errors.
local function finish_protected_call(succeeded, ...)
    if succeeded then
        return true, ...
    end
    if host.must_end() then
        error(..., 0)
    end
    return false, error_as_string((...))
end

local standard_pcall, standard_xpcall, standard_resume = pcall, xpcall, coroutine.resume
function pcall(...)
    return finish_protected_call(standard_pcall(...))
end
function xpcall(attempt, handle, ...)
    return finish_protected_call(standard_xpcall(attempt, function(failure)
        return handle(error_as_string(failure))
    end, ...))
end
coroutine.resume = function(...)
    return finish_protected_call(standard_resume(...))
end
for _, name in ipairs({"create", "wrap"}) do
    local make = coroutine[name]
    coroutine[name] = function(body)
        host.watch_coroutines()
        return make(body)
    end
end
