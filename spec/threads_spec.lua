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
