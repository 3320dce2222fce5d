local shell = require "spec.support.shell"

describe("the tutorial #unsanitized", function()
  -- A block whose fence names a file is that file. A "text" block is how the output of the commands before it ends.
  it("does what it says", function()
    local folder <close> = shell.folder()
    local output, checked = nil, 0
    for language, file, body in shell.read "docs/tutorial.md":gmatch "```(%a+) ?([^\n]*)\n(.-)```" do
      if file ~= "" then
        shell.write(folder / file, body)
      elseif language == "sh" then
        output = shell.output { "env", "-C", folder.path, "sh", "-ec", body }
      else
        assert.equal(body, output:sub(-#body))
        checked = checked + 1
      end
    end
    assert.equal(4, checked)
  end)
end)

describe("the README #unsanitized", function()
  local readme = shell.read "README.md"

  it("has a pipeline that runs", function()
    local folder <close> = shell.folder()
    shell.write(folder / "pipeline.lua", readme:match "```lua\n(.-)```")
    shell.write(folder / "mine.rules", readme:match "> (rule [^\n]*)")
    shell.write(folder / "in.ll", shell.read "examples/sample.ll")
    local output = shell.output { "env", "-C", folder.path, "lua5.4", "pipeline.lua", "in.ll", "out.ll" }
    assert.matches("^distance\t%d+", output)
    assert.not_matches("alloca", shell.read(folder / "out.ll"))
  end)

  it("shows what the prompt really answers", function()
    local typed = {}
    local answers = ("\n" .. readme:match "```console\n(.-)```"):gsub("\n>>? ([^\n]*)", function(line)
      typed[#typed + 1] = line
      return ""
    end)
    assert.equal(answers:sub(2), shell.output({ "moonpass", "repl" }, table.concat(typed, "\n")))
  end)
end)
