local shell = require "spec.support.shell"

-- A prompt in a terminal of its own, which goes away with its variable.
local function open_terminal(...)
  local folder = shell.folder()
  local function tmux(...) return shell.output { "tmux", "-S", folder / "socket", ... } end
  tmux("-f", "/dev/null", "new-session", "-d", "-x", "120", "-y", "60", "env", "HOME=" .. folder.path, ...)
  local terminal = {}

  function terminal.keys(...) tmux("send-keys", ...) end

  function terminal.await(pattern)
    local screen
    for _ = 1, 600 do
      screen = tmux("capture-pane", "-p", "-e")
      if screen:find(pattern) then return screen end
      shell.output { "sleep", "0.05" }
    end
    error(("expected %q on the screen:\n%s"):format(pattern, screen))
  end

  return setmetatable(terminal, { __close = function()
    local _ <close> = folder
    shell.run { "tmux", "-S", folder / "socket", "kill-server" }
  end })
end

describe("the prompt, on a terminal #unsanitized", function()
  it("colours IR, completes names and recalls history", function()
    local terminal <close> = open_terminal("moonpass", "repl")
    terminal.await "\n>"
    terminal.keys("define i8 @answer(i8 %s, i8 %n) { ret i8 42 }", "Enter", "f = m:ge", "Tab", " 'ans", "Tab", "Enter",
      "f.ent", "Tab", "Enter")
    assert.matches("\27%[33m42", terminal.await "m:get 'answer'\n> f.entry\n.*ret")
    terminal.keys("n = (n or 70) + 1", "Enter", "Up", "Enter", "mp.passes.gvn_", "Tab", " and n", "Enter")
    terminal.await "gvn_pre and n\n72\n"
  end)

  it("comes back from each Ctrl-C with the module intact", function()
    local terminal <close> = open_terminal("moonpass", "repl")
    terminal.await "\n>"
    terminal.keys("define i8 @f() { ret i8 42 }", "Enter")
    for round = 1, 2 do
      terminal.keys(("m:get 'f'.name = 'g'; print(%d * 111); while true do end"):format(round), "Enter")
      terminal.await("\n" .. round * 111)
      terminal.keys "C-c"
      terminal.await(("interrupted.*"):rep(round) .. ">")
    end
    terminal.keys "half a line"
    terminal.await "half a line"
    terminal.keys "C-c"
    terminal.await(("interrupted.*"):rep(3) .. ">")
    terminal.keys("m:get 'f':run() + 1", "Enter")
    terminal.await "\n43\n"
  end)

  it("survives Ctrl-C while it is taking keys, and leaks no descriptor", function()
    local terminal <close> = open_terminal("moonpass", "repl")
    terminal.await "\n>"
    terminal.keys("function open_files() return #require 'moonpass.core'.list_folder '/proc/self/fd' end", "Enter",
      "before = open_files(); print(5 * 5)", "Enter")
    terminal.await "\n25\n"
    for round = 1, 12 do
      terminal.keys(("x"):rep(40))
      terminal.keys "C-c"
      -- Ctrl-C can take away a key that readline was about to read, and then shows only after the next.
      terminal.keys "Space"
      terminal.await(("interrupted.*"):rep(round) .. ">")
    end
    terminal.keys("42 + open_files() - before", "Enter")
    terminal.await "\n42\n"
  end)

  it("works without readline, and stops at each firing", function()
    local terminal <close> = open_terminal("LUA_INIT_5_4=package.preload.readline = error", "moonpass", "repl")
    terminal.await "\n>"
    terminal.keys("define i8 @f(i8 %x) { %r = mul i8 %x, 4 ret i8 %r }", "Enter", "step()", "Enter")
    terminal.await "shl.*Enter, c, q"
    terminal.keys("q", "Enter", "m:get 'f':value 'r'.opcode:upper()", "Enter")
    terminal.await "MUL"
  end)
end)
