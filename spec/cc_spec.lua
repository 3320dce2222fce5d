local shell = require "spec.support.shell"

describe("moonpass cc #unsanitized", function()
  local folder

  -- Runs in the folder, with a TMPDIR that must be left empty.
  local function run(...)
    local output, errors, status = shell.run { "env", "-C", folder.path, "TMPDIR=" .. folder / "tmp", ... }
    assert.equal("", shell.output { "ls", "-A", folder / "tmp" })
    return output, errors, status
  end

  local function cc(...)
    local output, errors, status = run("moonpass", "cc", "-s", "seven.lua", "--", ...)
    assert.same({ "", 0 }, { errors, status })
    return output
  end

  before_each(function()
    folder = shell.folder()
    shell.output { "mkdir", folder / "tmp" }
    -- The pipeline changes a result, which shows that it ran.
    shell.write(folder / "seven.lua", [[return { "sroa", function(f)
      if f.name == "number" then f.entry.terminator:set_operand(1, 7) return true end
    end }]])
    shell.write(folder / "number.h", "int number(void);\n")
    shell.write(folder / 'the "$number".c', '#include "number.h"\nint number(void) { return 1; }\n')
    shell.write(folder / "main.c",
      '#include <stdio.h>\n#include "number.h"\nint main(void) { printf(FORMAT, number()); }')
    shell.write(folder / "flags", [[-O2 -g '-DFORMAT="%d\\n"']])
  end)

  after_each(function()
    local _ <close> = folder
  end)

  it("compiles and links several sources, with a response file", function()
    cc("clang-22", "@flags", "main.c", 'the "$number".c')
    assert.equal("7\n", (run "./a.out"))
  end)

  it("compiles with -c and dependency files, at any level and with other releases, then only links", function()
    for _, clang in ipairs { "clang-15", "clang-22" } do
      cc(clang, "-c", "-MMD", "-MP", 'the "$number".c', "-o", "number.o")
      cc(clang, "@flags", "-c", "-MD", "-MF", "deps", "main.c")
      cc(clang, "main.o", "number.o", "-o", "program")
      assert.equal("7\n", (run "./program"))
      assert.matches("^number%.o: .*number%.h\n+number%.h:\n$", shell.read(folder / "number.d"))
      assert.matches("^main%.o: main%.c .*stdio%.h", shell.read(folder / "deps"))
    end
  end)

  it("gives assembly, IR and preprocessed text", function()
    assert.matches("%$7, %%eax", cc("clang-22", "--target=x86_64-linux", "-O2", "-S", 'the "$number".c', "-o", "-"))
    assert.matches("ret i32 7", cc("clang-22", "-O2", "-S", "-emit-llvm", 'the "$number".c', "-o", "-"))
    assert.equal(run("clang-22", "-E", 'the "$number".c'), cc("clang-22", "-E", 'the "$number".c'))
  end)

  it("runs none of LLVM's optimizer", function()
    shell.write(folder / "calls.c", "static int one(void) { return 1; }\nint two(void) { return one() + one(); }")
    assert.matches("call i32 @one", cc("clang-22", "-O3", "-S", "-emit-llvm", "calls.c", "-o", "-"))
  end)

  it("still lowers always_inline functions and coroutines", function()
    shell.write(folder / "count.cpp", [[
      #include <coroutine>
      #include <cstdio>
      extern inline __attribute__((gnu_inline, always_inline)) int twice(int x) { return 2 * x; }
      struct Task {
        struct promise_type {
          Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
          std::suspend_always initial_suspend() { return {}; }
          std::suspend_never final_suspend() noexcept { return {}; }
          void return_void() {}
          void unhandled_exception() {}
        };
        std::coroutine_handle<> handle;
      };
      Task count() { for (int i = 1; i < 3; i++) { std::printf("%d ", twice(i)); co_await std::suspend_always{}; } }
      int main() { Task task = count(); for (int i = 0; i < 3; i++) task.handle.resume(); }
    ]])
    cc("clang++-22", "-std=c++20", "-O2", "count.cpp")
    assert.equal("2 4 ", (run "./a.out"))
  end)

  it("passes clang's messages and status through, once", function()
    shell.write(folder / "warns.c", "int f(void) { int unused; return 0; }")
    shell.write(folder / "fails.c", "int g(void) { return missing; }")
    for _, words in ipairs {
      { "-Wall", "-Wunheard-of", "-lm", "-c", "warns.c" }, { "fails.c", "warns.c", "-Wall" }, { "absent.c" },
      { "--version" }, { "--no-such-flag", "warns.c" },
    } do
      local expected = { run("clang-22", table.unpack(words)) }
      assert.same(expected, { run("moonpass", "cc", "--", "clang-22", table.unpack(words)) })
    end
  end)

  it("refuses gcc, with which the pipeline would never run", function()
    local _, errors, status = run("moonpass", "cc", "--", "gcc", "-c", "@flags", "main.c")
    assert.same({ "moonpass: error: gcc is not clang 15 or later\n", 1 }, { errors, status })
  end)

  it("compiles nothing for -###", function()
    local _, errors = run("moonpass", "cc", "--", "clang-22", "-###", "-c", "@flags", "main.c")
    assert.matches('"%-cc1"', errors)
    assert.is_nil(io.open(folder / "main.o"))
  end)

  it("reports an error in the pipeline, and writes no object", function()
    shell.write(folder / "bad.lua", "return { function() error 'my mistake' end }")
    local _, errors, status = run("moonpass", "cc", "-s", "bad.lua", "--", "clang-22", "-c", "@flags", "main.c")
    assert.matches("my mistake", errors)
    assert.equal(1, status)
    assert.is_nil(io.open(folder / "main.o"))
  end)
end)
