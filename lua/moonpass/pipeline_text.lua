-- The command line's spelling of a pipeline: sroa,fixpoint<limit=4>(instcombine,simplifycfg),gvn-pre<option=1;flag>
local expect = require "moonpass.expect"
local steps = require "moonpass.steps"

local pipeline_text = {}

local groups = { fixpoint = steps.fixpoint, ["bottom-up"] = steps.bottom_up }

local words = { ["true"] = true, ["false"] = false }

local MAX_DEPTH = 200

local function parse_options(text)
  local options = {}
  for item in text:gmatch "[^;,]+" do
    local name, value = item:match "^%s*(.-)%s*=%s*(.-)%s*$"
    name = (name or item:match "^%s*(.-)%s*$"):gsub("-", "_")
    if value and words[value] == nil then
      options[name] = tonumber(value) or value
    else
      options[name] = words[value or "true"]
    end
  end
  return options
end

local parse_list

local function parse_step(text, at, depth)
  local name, after = text:match("^%s*([%w_-]+)%s*()", at)
  if not name then
    expect.fail("in the pipeline '%s': expected the name of a pass at column %d", text, at)
  end
  local options, after_options = text:match("^<([^>]*)>%s*()", after)
  local list, after_list = text:match("^(%b())%s*()", after_options or after)
  options = parse_options(options or "")
  if not list and text:find("^[(<]", after_options or after) then
    expect.fail("in the pipeline '%s': the bracket at column %d is not closed", text, after_options or after)
  elseif not list then
    return steps.named(name, options), after_options or after
  end
  expect.known("group", name, groups)
  if depth == MAX_DEPTH then
    expect.fail("pipelines may nest at most %d deep", MAX_DEPTH)
  end
  return groups[name](parse_list(list:sub(2, -2), options, depth + 1)), after_list
end

function parse_list(text, list, depth)
  local at = 1
  while at <= #text + 1 and text:find "%S" do
    list[#list + 1], at = parse_step(text, at, depth)
    if at <= #text and text:sub(at, at) ~= "," then
      expect.fail("in the pipeline '%s': expected a comma at column %d", text, at)
    end
    at = at + 1
  end
  return list
end

---The pipeline that a string spells. An empty one does nothing.
---@param text string
---@return moonpass.Pipeline
function pipeline_text.parse(text)
  return steps.pipeline(parse_list(text, {}, 0))
end

return pipeline_text
