local shell = require "spec.support.shell"

-- Runs a chunk in one fresh Lua state after another, and prints what each returns.
local HOST = [[
  #include <lauxlib.h>
  #include <lualib.h>
  int main(int count, char **words) {
    for (int round = 0; round < 20; round++) {
      lua_State *state = luaL_newstate();
      luaL_openlibs(state);
      if (luaL_dostring(state, words[1])) return fputs(lua_tostring(state, -1), stderr), 1;
      puts(lua_tostring(state, -1));
      lua_close(state);
    }
  }]]

describe("a program that embeds Lua #unsanitized", function()
  it("leaves no pages behind with each state that it closes", function()
    local folder <close> = shell.folder()
    local source = shell.write(folder / "host.c", HOST)
    shell.output { "cc", "-I/usr/include/lua5.4", source, "-llua5.4", "-o", folder / "host" }
    local input = shell.write(folder / "input.ll", "define void @f() { ret void }" .. ("\n"):rep(600000))
    local chunk = ("require 'moonpass'.read(%q, { jobs = 2 })"):format(input)
      .. " return io.open '/proc/self/status':read 'a':match 'VmData:%s*(%d+)'"
    local kilobytes = {}
    for figure in shell.output { folder / "host", chunk }:gmatch "%d+" do
      kilobytes[#kilobytes + 1] = tonumber(figure)
    end
    assert.is_true(kilobytes[20] - kilobytes[5] < 8192, table.concat(kilobytes, " "))
  end)
end)
