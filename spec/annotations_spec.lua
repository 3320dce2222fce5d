-- The annotations must describe exactly the names that the module has.
local annotations = require "moonpass.annotations"
local mp = require "moonpass"
local names_of = require "moonpass.names"
local reference = require "spec.support.reference"
local shell = require "spec.support.shell"

local classes = annotations.index().classes

local function class_named(name)
  return assert(classes[name == "mp" and "moonpass" or "moonpass." .. name], name)
end

local function annotated(name)
  local names = {}
  for _, member in ipairs(annotations.all_members(class_named(name))) do
    names[member.name] = member
  end
  return names
end

local function difference(names, ...)
  local left = {}
  for name in pairs(names) do
    local is_found = false
    for _, others in ipairs { ... } do
      is_found = is_found or others[name]
    end
    left[#left + 1] = not is_found and name or nil
  end
  table.sort(left)
  return left
end

local function sample()
  return mp.read "examples/sample.ll"
end

local HOOKED = [[
define i32 @choice(i1 %c, i32 %x, ptr %out) {
entry:
  %a = alloca i32
  %b = alloca i32
  store i32 1, ptr %a
  store i32 2, ptr %b
  %p = select i1 %c, ptr %a, ptr %b
  %v = load i32, ptr %p
  br i1 %c, label %then, label %join
then:
  store i32 %v, ptr %out
  br label %join
join:
  %known = phi i1 [ true, %then ], [ %c, %entry ]
  store i32 3, ptr %out
  br i1 %known, label %loop, label %small
loop:
  %i = phi i32 [ 0, %join ], [ %next, %loop ]
  %same = mul i32 %x, %x
  store volatile i32 %same, ptr %out
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %small
small:
  %is_low = icmp slt i32 %x, 9
  br i1 %is_low, label %raise, label %end
raise:
  %raised = add i32 %x, 1
  br label %end
end:
  %r = phi i32 [ %raised, %raise ], [ %x, %small ]
  ret i32 %r
}
]]

-- One record of each class that a hook is given, by the class's name.
local function hook_records()
  local records = {}
  for _, pass in ipairs(class_named "passes") do
    for _, option in pairs(pass.type:find "Options" and annotated(pass.type:match "%.(%w+Options)") or {}) do
      local class = option.type:match "candidate: moonpass%.(%w+)"
      for _, m in ipairs(class and { mp.parse(HOOKED), sample() } or {}) do
        local hooked = mp.passes[pass.name] { [option.name] = function(record) records[class] = record end }
        mp.pipeline { pass.name == "sroa" and {} or "mem2reg", hooked }:run(m)
      end
    end
  end
  return records
end

-- For each class of object, enough of them to show every member.
local function samples()
  local m, checked, firing = sample(), sample(), nil
  local f, distance = m:get "main", m:get "distance"
  local rules = mp.rules.parse "rule eight: mul %x, 8 => shl %x, 3"
  local report = mp.passes.instcombine { rules = rules:traced(function(fired) firing = fired end) }
    :run(checked, { check = true })
  local machine, numbers = mp.interpreter(m), mp.value_numbers(distance)
  local alloca, comparison = mp.sroa.inspect(distance:value "p"), mp.compare(distance, distance)
  local wrong = sample():get "distance"
  wrong:value "times8":set_operand(2, 9)
  local page = require "moonpass.page".record {}
  page:html()
  local prompt = require "moonpass.repl.workbench".new().environment
  local objects = {
    mp = { mp }, rules = { mp.rules }, sroa = { mp.sroa }, page = { (require "moonpass.page") }, Page = { page },
    Module = { m }, Type = { f.type }, Function = { f }, Block = { f.entry }, Instruction = { f.entry.first },
    Argument = { distance.args[1] }, Global = { m:get "format" }, Constant = { m:constant "i8 1" },
    Builder = { mp.builder(f.entry) }, SsaUpdater = { mp.ssa_updater(f, "i8") }, Interpreter = { machine },
    Dominators = { f:dominators(), f:post_dominators() }, Loops = { f:loops() }, Loop = f:loops().all,
    Frequencies = { f:frequencies() }, Liveness = { f:liveness() }, Aliases = { f:aliases() },
    CallGraph = { m:call_graph() }, ValueNumbers = { numbers },
    Expression = { numbers:expression(numbers:number(distance:value "is_scaled")) },
    AllocaRecord = { alloca }, Slice = alloca.slices, Partition = alloca.partitions,
    Pipeline = { (getmetatable(mp.pipeline {})) }, PassConstructor = { mp.passes.sroa },
    Report = { report }, ReportEntry = report.passes, CheckSummary = { report.check },
    RuleSet = { rules }, Rule = rules:rules(), Pattern = { mp.rules.pattern "add %x, %y" },
    Outcome = { machine:try("distance", 1, 2, 3), machine:try("distance", 1, 2, mp.poison) },
    Comparison = { comparison }, Mismatch = { mp.compare(distance, wrong).mismatch },
    Prompt = { setmetatable(prompt, nil) }, ["rules.Firing"] = { firing },
  }
  prompt.m, prompt.mp = nil, nil
  for class, record in pairs(hook_records()) do
    objects[class] = { record }
  end
  return objects
end

-- For each class of options, a call that takes them.
local takers = {
  ReadOptions = function(options) mp.parse("", "empty", options) end,
  RunOptions = function(options) mp.pipeline {}:run(mp.module(), options) end,
  RunFileOptions = function(options) mp.pipeline {}:run_file("/dev/null", "/dev/null", options) end,
  CheckOptions = function(options) mp.pipeline {}:run(mp.module(), { check = options }) end,
  PassDefinition = function(options) mp.define_pass("never", options) end,
  InterpreterOptions = function(options) mp.interpreter(mp.module(), options) end,
  ["rules.Options"] = function(options) mp.rules.read("/dev/null", options) end,
  ProveOptions = function(options) mp.rules.combine {}:prove(options) end,
}

do
  local f = sample():get "main"
  function takers.CompareOptions(options) mp.compare(f, f, options) end
  function takers.SsaVariable(variable) mp.rewrite_ssa(f, { variable }) end
end

local function assert_matches(name, objects)
  local members, has = annotated(name), {}
  for _, object in ipairs(objects) do
    for member in pairs(names_of(object)) do
      has[member] = true
    end
  end
  for member, annotation in pairs(members) do
    has[member] = has[member] or annotation.is_optional and pcall(function() return objects[1][member] end) or nil
  end
  assert.same({}, difference(has, members, class_named(name).internal), name .. " has these without an annotation")
  assert.same({}, difference(members, has), name .. " lacks these")
end

describe("the annotations", function()
  local objects = samples()

  it("are what the reference says; if not, run `make reference`", function()
    assert.is_true(reference() == shell.read "docs/lua-reference.md")
  end)

  it("describe every public class and member", function()
    local bare = {}
    for _, class in ipairs(annotations.public()) do
      bare[#bare + 1] = class.description == "" and class.name or nil
      for _, member in ipairs(class) do
        bare[#bare + 1] = member.description == "" and class.name .. "." .. member.name or nil
      end
    end
    assert.same({}, bare)
  end)

  for name in pairs(objects) do
    it("match the members of " .. name, function()
      assert_matches(name, objects[name])
    end)
  end

  it("match the members of a proof #unsanitized", function()
    local proofs = mp.rules.parse "rule wrong: add %x, 1 => %x":prove { widths = { 4 }, cache = false }
    assert_matches("Proof", proofs)
    assert_matches("Counterexample", { proofs[1].counterexample })
  end)

  it("match the passes and their options", function()
    local members, shipped = annotated "passes", {}
    for name in shell.output { "ls", "lua/moonpass/passes" }:gmatch "([%w_]+)%.lua" do
      shipped[name] = name ~= "init" and require("moonpass.passes." .. name) or nil
    end
    assert.same({ {}, {} }, { difference(shipped, members), difference(members, shipped) })
    for name, definition in pairs(shipped) do
      local class, options = members[name].type:match "%.(%w+Options)", {}
      local described = class and annotated(class) or {}
      for option, default in pairs(definition.defaults or {}) do
        options[option] = true
        if described[option] and type(default) ~= "string" then
          assert.matches("; " .. tostring(default) .. ".", described[option].description, 1, true)
        end
      end
      for _, option in ipairs(definition.optional or {}) do
        options[option] = true
      end
      assert.same({ {}, {} }, { difference(options, described), difference(described, options) }, name)
      assert.equal(definition.description, members[name].description)
    end
  end)

  it("match the other options", function()
    -- Whatever a call accepts is named somewhere in the source.
    local words = shell.output { "sh", "-c", [[grep -rhoE '"[a-z_0-9]+"|[a-z_0-9]+ = ' csrc/binding lua | sort -u]] }
    for name, take in pairs(takers) do
      local accepted, members = {}, annotated(name)
      for word in words:gmatch "[%w_]+" do
        local _, problem = pcall(take, { [word] = io.stdin })
        accepted[word] = not tostring(problem):find "unknown option" or nil
      end
      assert.same({ {}, {} }, { difference(accepted, members), difference(members, accepted) }, name)
    end
  end)

  it("have no public class that the specs above pass over", function()
    local covered, passed_over = { AnyValue = true, passes = true, Proof = true, Counterexample = true }, {}
    for name in pairs(objects) do
      for _, member in pairs(annotated(name)) do
        covered[member.class.name:gsub("^moonpass%.?", "")] = true
      end
    end
    for _, pass in ipairs(class_named "passes") do
      covered[pass.type:match "%.(%w+Options)" or "passes"] = true
    end
    for _, class in ipairs(annotations.public()) do
      local name = class.name:gsub("^moonpass%.?", "")
      passed_over[#passed_over + 1] = not (class.meaning or covered[name] or takers[name]) and name or nil
    end
    assert.same({}, passed_over)
  end)
end)
