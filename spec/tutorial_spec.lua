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
