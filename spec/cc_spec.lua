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

  it("lowers C only where it has something to lower or an option may ask for it", function()
    local clang, lowering = require "moonpass.clang", require "moonpass.clang.lowering"
    shell.write(folder / "forced.c", [[
      extern inline __attribute__((gnu_inline, always_inline)) int twice(int x) { return 2 * x; }
      int four(void) { return twice(2); }
    ]])
    assert.not_matches("call", cc("clang-22", "-O2", "-S", "-emit-llvm", "forced.c", "-o", "-"))
    for flag, mark in pairs {
      ["-fsanitize=thread"] = "@__tsan_init", ["-fprofile-generate"] = "@__profc_number",
      ["-finstrument-functions"] = "call void @__cyg_profile_func_enter",
    } do
      assert.matches(mark, cc("clang-22", "-O2", flag, "-S", "-emit-llvm", 'the "$number".c', "-o", "-"))
    end
    for _, compiler in ipairs { "clang-15", "clang-22" } do
      local words = { compiler, "-O2", "-g", "-Wall", "-fPIC", "-MMD", "-DA=1", "-I.", "-c", folder / "forced.c" }
      assert.is_true(lowering.is_plain_job(clang.jobs(words, folder.path)[1]))
    end
  end)

  it("reads a source from standard input, and keeps empty and odd arguments", function()
    local source = "const char *text = TEXT;"
    for _, extra in ipairs { "-I.", "-main-file-name" } do
      local output = shell.output {
        "sh", "-c", 'echo "$0" | "$@"', source, "moonpass", "cc", "--", "clang-22", "-S", "-emit-llvm", "-o", "-",
        "-D", 'TEXT="a\t\\\\ \'b\'"', "-Xclang", extra, "-Xclang", extra == "-I." and extra or "", "-x", "c", "-",
      }
      assert.matches([[c"a\09\\ 'b'\00"]], output, 1, true)
    end
  end)

  it("compiles with standard streams closed, though the driver has a warning", function()
    for _, closing in ipairs { ">&- 2>&-", "<&- 2>&-" } do
      assert.same({ "", "", 0 }, { run("sh", "-c", "moonpass cc -- clang-22 -c @flags main.c -lunused " .. closing) })
      assert(os.remove(folder / "main.o"))
    end
  end)

  it("shows a wrapper only the user's command", function()
    shell.write(folder / "clang", '#!/bin/sh\necho "$1" >> calls\nexec clang-22 -DFORMAT=0 "$@"\n')
    shell.output { "chmod", "+x", folder / "clang" }
    cc("./clang", "-w", "main.c", 'the "$number".c')
    assert.equal("-###\n", shell.read(folder / "calls"))
  end)

  it("writes no object and no message if it is killed during the pipeline", function()
    shell.write(folder / "dies.lua", [[return { function() os.execute "kill -KILL $PPID" end }]])
    -- The pipe to cat stays open until every clang that was started has ended.
    assert.equal("", (shell.run { "env", "-C", folder.path, "TMPDIR=.", "sh", "-c",
      "moonpass cc -s dies.lua -- clang-22 -c @flags main.c 2>&1 | cat" }))
    assert.matches("module%.ll", shell.output { "ls", "-R", folder.path })
    assert.is_nil(io.open(folder / "main.o"))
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
