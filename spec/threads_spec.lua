-- Gives every threaded stage enough work to share, so that `make test-threads` sees it shared.
local mp = require "moonpass"
local shell = require "spec.support.shell"

local function copies(count)
  local text = shell.read "spec/support/misuse/tempting.ll"
  local pieces = { text }
  for number = 1, count do
    pieces[number + 1] = text:match "define.*":gsub("@(%a+)%(", function(name)
      return name ~= "trace" and ("@%s%d("):format(name, number)
    end):gsub("i32 %%n, 7", "i32 %%n, " .. number)
  end
  return table.concat(pieces)
end

describe("four threads", function()
  local text = copies(150)

  it("may ask whether a function is defined while another thread moves its body", function()
    local folder <close> = shell.folder()
    local pieces, count = {}, 2000
    for number = 1, count do
      pieces[number] = ("define void @f%d() { call fastcc void @f%d()  ret void }"):format(number, count + 1 - number)
    end
    local input = shell.write(folder / "in.ll", table.concat(pieces, "\n"))
    mp.pipeline "global-dce,instcombine":run_file(input, folder / "out.ll", { jobs = 4 })
    assert.is_nil(shell.read(folder / "out.ll"):find "call fastcc")
  end)

  for _, passes in ipairs { "sroa,instcombine,gvn-pre", "O1" } do
    it("give the bytes that one does, for " .. passes, function()
      local folder <close> = shell.folder()
      local input, pipeline = shell.write(folder / "in.ll", text), mp.pipeline(passes)
      pipeline:run_file(input, folder / "one.ll", { jobs = 1 })
      pipeline:run_file(input, folder / "four.ll", { jobs = 4 })
      local m = mp.read(input, { jobs = 4 })
      pipeline:run(m, { jobs = 4 })
      m:write(folder / "stepwise.ll", { jobs = 4 })
      assert.is_true(#tostring(m) < #text)
      assert.equal(shell.read(folder / "one.ll"), shell.read(folder / "four.ll"))
      assert.equal(shell.read(folder / "one.ll"), shell.read(folder / "stepwise.ll"))
    end)
  end
end)
