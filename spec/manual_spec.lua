-- Runs every example in the manual. Each page runs from top to bottom, in a folder of its own that holds examples/.
-- A block's fence says how it runs. A file's name after the language saves it for a later block to use.
local mp = require "moonpass"
local shell = require "spec.support.shell"

-- What a Lua example may assume, unless it is a whole script.
local PRELUDE = 'mp = require "moonpass"; m = mp.read "examples/sample.ll"; f = m:get "main"; '

local function run_in(folder, input, ...)
  return shell.output({ "env", "-C", folder.path, "MOONPASS_CACHE=" .. folder / "proofs", ... }, input)
end

-- In what a page shows, "..." stands for any text.
local function assert_shows(shown, output)
  local pattern = "^" .. shown:gsub("%p", "%%%0"):gsub("%%%.%%%.%%%.\n?", ".-") .. "$"
  assert.equal(shown, output:find(pattern) and shown or output)
end

local function rules_are(status)
  return function(body)
    local proofs = mp.rules.parse(body):prove { widths = { 1, 4 }, cache = false }
    assert.is_true(#proofs > 0)
    for _, proof in ipairs(proofs) do
      assert.equal(status, proof.status, proof.name)
    end
  end
end

-- Each takes a block's text, the page's folder and the output of the block before, and gives its own output.
local runners = { rules = rules_are "proved", ["rules refuted"] = rules_are "refuted" }

function runners.llvm(body)
  mp.parse(body)
end

function runners.lua(body, folder)
  local script = body:find 'require "moonpass"' and body or PRELUDE .. body .. "assert(m:verify())"
  return run_in(folder, script, "lua5.4", "-", "examples/sample.ll", "out.ll")
end

function runners.sh(body, folder)
  return run_in(folder, nil, "sh", "-ec", body)
end

-- Goals of the Makefile that would take too long, or would run this spec again.
runners["sh dry-run"] = function(body)
  assert.equal("", (body:gsub("make [^\n]*\n", "")))
  shell.output { "env", "MAKEFLAGS=n", "sh", "-ec", body }
end

function runners.text(body, _, output)
  assert_shows(body, output)
end

-- A transcript of the shell, after "$", or of moonpass's prompt, after ">".
function runners.console(body, folder)
  local is_shell, typed = body:find "^%$", {}
  local answers = ("\n" .. body):gsub(is_shell and "\n%$ ([^\n]*)" or "\n>>? ([^\n]*)", function(line)
    typed[#typed + 1] = line .. "\n"
    return ""
  end)
  local script = is_shell and table.concat(typed) or "moonpass repl"
  assert_shows(answers:sub(2), run_in(folder, table.concat(typed), "sh", "-c", "exec 2>&1\n" .. script .. "\ntrue"))
end

local function run_page(page, text)
  local folder <close> = shell.folder()
  local output, unused = nil, {}
  shell.output { "cp", "-R", "examples", folder.path }
  for position, fence, body in text:gmatch "()```([^\n]*)\n(.-)```" do
    local place = ("%s:%d"):format(page, select(2, text:sub(1, position):gsub("\n", "")) + 1)
    local file = fence:match "^%a+ (%S+%.%a+)$"
    for name in pairs(unused) do
      if body:find(name, 1, true) then unused[name] = nil end
    end
    if file then
      shell.write(folder / file, body)
      unused[file] = place
    else
      local runner = assert(runners[fence], ("%s: there is no way to run a block of '%s'"):format(place, fence))
      local succeeded, result = pcall(runner, body, folder, output)
      assert(succeeded, ("%s: %s"):format(place, result))
      output = result
    end
  end
  assert.same({}, unused)
  assert.not_matches("\n\n    %S", (text:gsub("```.-```", "")), "an indented block would not be run")
end

local function has_heading(text, anchor)
  for heading in text:gmatch "\n#+ ([^\n]*)" do
    if heading:lower():gsub("[^%w _-]", ""):gsub(" ", "-") == anchor then return true end
  end
end

for page in shell.output { "sh", "-c", "ls README.md docs/*.md" }:gmatch "[^\n]+" do
  describe(page .. " #unsanitized", function()
    local text = shell.read(page)

    it("has examples that do what it says", function()
      run_page(page, text)
    end)

    it("has links that lead somewhere", function()
      for path, anchor in text:gsub("```.-```", ""):gsub("`.-`", ""):gmatch "%]%(([^)#:]*)#?([^):]*)%)" do
        local target = path == "" and text or shell.read((page:match ".*/" or "") .. path)
        assert(anchor == "" or has_heading(target, anchor), ("%s has no heading #%s"):format(path, anchor))
      end
    end)
  end)
end

describe("docs/command.md", function()
  for command, section in shell.read "docs/command.md":gsub("\n## ", "\0"):gmatch "\0moonpass (%a+)([^\0]*)" do
    it("lists the options of " .. command, function()
      local listed, real = {}, {}
      for option in section:gmatch "\n| [^|]-`%-%-([%a-]+)" do
        listed[option:gsub("-", "_")] = true
      end
      for _, option in ipairs(command ~= "cc" and require("moonpass.cli." .. command).options or {}) do
        real[option.name] = true
      end
      assert.same(real, listed)
    end)
  end
end)
