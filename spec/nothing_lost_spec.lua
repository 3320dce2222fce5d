-- Whichever way moonpass writes a file, and whatever goes wrong, the file has its old text or all of the new.
local shell = require "spec.support.shell"

local OLD = "; old\n"

local function functions(count)
  local pieces = {}
  for number = 1, count do
    pieces[number] = ("define i32 @f%d(i32 %%x) {\n  %%r = mul i32 %%x, 8\n  ret i32 %%r\n}\n"):format(number)
  end
  return table.concat(pieces)
end

-- Each is a command that writes the file $1, whose name ends in "out.ll".
local WRITERS = {
  { "opt -o", 'moonpass opt in.ll -o "$1"' },
  { "m:write", [[OUT=$1 lua5.4 -e 'require "moonpass".read "in.ll":write(os.getenv "OUT")']] },
  { "run_file", [[OUT=$1 lua5.4 -e 'require "moonpass".pipeline "O1":run_file("in.ll", os.getenv "OUT")']] },
  { "opt --html", 'moonpass opt in.ll -o /dev/null --html "$1"' },
  { "opt --json", 'moonpass opt in.ll -o /dev/null --json "$1"' },
  { "the prompt's save", [[echo "save '$1'" | moonpass repl]] },
}

-- Runs a script in a folder that has in.ll and an old out.ll, and returns both of its streams. Not even root may
-- ignore permissions there.
local function bash(script, input)
  local folder <close> = shell.folder()
  shell.write(folder / "in.ll", input or functions(2))
  shell.write(folder / "out.ll", OLD)
  local prelude = [[
    cd "$0"; exec 2>&1; export LC_ALL=C
    moonpass() { LD_PRELOAD=$RUNTIME command moonpass "$@"; }
    lua5.4() { LD_PRELOAD=$RUNTIME command lua5.4 "$@"; }
    # Under `make coverage`, the counts would have no room either.
    no_room() { unset LUA_INIT_5_4; export GCOV_PREFIX=/dev/null; ulimit -f 0; }
  ]]
  local words = { "env", "RUNTIME=" .. (os.getenv "LD_PRELOAD" or ""), "bash", "-c", prelude .. script, folder.path }
  if shell.output { "id", "-u" } == "0\n" then
    words = { "setpriv", "--bounding-set=-dac_override,-dac_read_search,-fowner", table.unpack(words) }
  end
  return (shell.run(words))
end

for _, writer in ipairs(WRITERS) do
  describe(writer[1], function()
    local function check(pattern, script)
      local prelude = "write() { %s; }; is_new() { test -s $1 && ! grep -qx '; old' $1 && echo new; }\n"
      assert.matches(pattern, bash(prelude:format(writer[2]) .. script))
    end

    it("says so, and leaves the old file and no other, if there is no room", function()
      check("out.ll: error: cannot write it: File too large.*status 1\n; old\nin.ll\nout.ll\n$",
        "(no_room; write out.ll; echo status $?); cat out.ll; ls -A")
      check("No space left on device.*status 1\n$", "write /dev/full; echo status $?")
    end)

    it("keeps a file's permissions, and refuses a read-only file or folder", function()
      check("^new\n640\n$", "chmod 640 out.ll; write out.ll; is_new out.ll; stat -c %a out.ll")
      check("Permission denied.*status 1\n; old\n$", "chmod 444 out.ll; write out.ll; echo status $?; cat out.ll")
      check("^new\n.*Permission denied.*status 1\n$",
        "chmod 555 .; write out.ll; is_new out.ll; write other.ll; echo status $?; chmod 755 .")
    end)

    it("writes through symbolic links, and leaves other hard links as they were", function()
      check("^new\nnew\n; old\n$", [[ln -s out.ll link; ln -s absent dangling; ln out.ll hard
        write link; test -L link && is_new out.ll; write dangling; test -L dangling && is_new absent; cat hard]])
      check("Too many levels of symbolic links", "ln -s loop loop; write loop")
    end)

    it("writes to devices and pipes", function()
      check("^new\nnew\ndevice\n$", [[write /dev/stdout | cat >piped; is_new piped
        mkfifo fifo; cat fifo >queued & write fifo; wait; is_new queued
        write /dev/null && test -c /dev/null && echo device]])
    end)
  end)
end

describe("a run that is stopped #unsanitized", function()
  -- The signals come at times that are spread over the length of a whole run.
  for _, signal in ipairs { "INT", "TERM", "KILL" } do
    it(("by SIG%s leaves its input, which is also its output, or the whole result"):format(signal), function()
      local script = [[
        start=$EPOCHREALTIME; moonpass opt in.ll -o new.ll; length=$((${EPOCHREALTIME/./} - ${start/./}))
        for tenths in 1 2 3 4 5 6 7 8 9 10; do
          cp in.ll out.ll
          { timeout -s %s $((length * tenths / 10))e-6 moonpass opt out.ll -o out.ll; } 2>/dev/null
          for file in $(ls -A); do cmp -s $file in.ll || cmp -s $file new.ll || echo "$file is partial"; done
        done
        test -f out.ll && echo done
      ]]
      assert.equal("done\n", bash(script:format(signal), functions(20000)))
    end)
  end

  it("by one Ctrl-C, while it waits for its input, ends and leaves the old output", function()
    assert.equal("130\n" .. OLD, bash [[
      mkfifo fifo; set -m; (exec moonpass opt fifo -o out.ll) & set +m
      exec 3>fifo; kill -INT $!
      for turn in {1..200}; do kill -0 $! 2>/dev/null && sleep 0.05; done; exec 3>&-
      wait $!; echo $?; cat out.ll
    ]])
  end)
end)

describe("an input that is cut short", function()
  it("does not change a module that was read from it", function()
    assert.equal("", bash([[
      moonpass opt in.ll -p "" -o read.ll
      lua5.4 -e 'local m = require "moonpass".read "in.ll"; io.open("in.ll", "w"):close(); m:write "out.ll"'
      cmp read.ll out.ll
    ]], functions(6000)))
  end)

  it("in the middle of a streamed run gives an error, and leaves the old output", function()
    assert.matches("in.ll: error: it changed while it was being read.*\n; old\n$", bash([[
      lua5.4 -e 'require "moonpass".pipeline "sroa,instcombine":run_file("in.ll", "out.ll",
        { before_write = function() io.open("in.ll", "w"):close() end })'
      cat out.ll
    ]], functions(6000)))
  end)
end)

describe("moonpass cc #unsanitized", function()
  it("leaves the old object and no temporary file if the pipeline fails, and fails if there is no room", function()
    local output = bash [[
      echo 'int f(void) { return 1; }' >f.c; echo 'return function() error "no" end' >bad.lua; export TMPDIR=$PWD
      export LLVM_DISABLE_SYMBOLIZATION=1
      moonpass cc -s bad.lua -- clang-22 -c f.c -o out.ll 2>/dev/null; echo $?
      moonpass cc -- clang-22 -c f.c -o /dev/full 2>/dev/null; echo $?
      cat out.ll; ls -A
    ]]
    assert.matches("^1\n[1-9]%d*\n; old\nbad.lua\nf.c\nin.ll\nout.ll\n$", output)
  end)
end)

describe("the prover #unsanitized", function()
  local RULES = "echo 'rule right: sub %x, %x => 0' >a.rules; export MOONPASS_CACHE=$PWD/cache\n"

  it("works with a cache that has no room, or whose last line was cut short", function()
    assert.equal("3\n", bash(RULES .. [[
      prove() { moonpass prove --widths 4 a.rules 2>&1; }
      { (no_room; trap '' XFSZ; prove); prove; truncate -s -3 cache/*; prove; } | grep -c 'right: proved'
    ]]))
  end)

  it("leaves an old counterexample if there is no room for the new", function()
    assert.matches("File too large\n.*; old\n$", bash [[
      echo 'rule out: sub %x, %x => 1' >a.rules
      (no_room; MOONPASS_CACHE=$PWD moonpass prove --widths 4 a.rules --counterexamples .); cat out.ll
    ]])
  end)
end)
