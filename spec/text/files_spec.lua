local mp = require "moonpass"
local shell = require "spec.support.shell"

local TEXT = "@name = global i8 1\n"
local LARGE = ('@text = global [300000 x i8] c"%s"\n'):format(("x"):rep(300000))

-- Runs `script` in bash, where `copy` is the command that only reads and writes.
local function bash(folder, script, input)
  local command = 'copy() { LD_PRELOAD=$RUNTIME moonpass opt -p "" "$@"; }; cd "$0" && ' .. script
  return shell.run({ "env", "RUNTIME=" .. (os.getenv "LD_PRELOAD" or ""), "bash", "-c", command, folder.path }, input)
end

describe("files", function()
  it("can be read and then replaced, or changed while the module lives", function()
    local folder <close> = shell.folder()
    local path = shell.write(folder / "a.ll", "; comment\n" .. TEXT)
    local m = mp.read(path)
    shell.write(path, "")
    m:write(path)
    assert.equal(TEXT, shell.read(path))
    assert.equal("a.ll\n", shell.output { "ls", "-A", folder.path })
  end)

  it("that cannot be read or written are named, with the reason", function()
    local folder <close> = shell.folder()
    assert.error_matches(function() mp.read(folder / "absent.ll") end, "absent.ll: error: .*No such file")
    assert.error_matches(function() mp.read(folder.path) end, "error: .*Is a directory")
    assert.error_matches(function() mp.parse(TEXT):write(folder / "no/a.ll") end, "no/a.ll: error: .*No such file")
    assert.error_matches(function() mp.parse(TEXT):write(folder.path) end, "error: .*Is a directory")
    assert.error_matches(function() mp.parse(TEXT):write "/dev/full" end, "/dev/full: error: .*No space")
  end)

  it("keep their permissions, and new ones follow the umask", function()
    local folder <close> = shell.folder()
    local script = "cat >in; touch old; chmod 751 old; umask 027; copy in -o old; copy in -o new; stat -c %a old new"
    assert.equal("751\n640\n", (bash(folder, script, TEXT)))
  end)

  it("are written through symbolic links, also to a file that does not exist yet", function()
    local folder <close> = shell.folder()
    local script = "mkdir d; ln -s ../real d/inner; ln -s d/inner outer; copy - -o outer; test -L outer && cat real"
    assert.equal(TEXT, (bash(folder, script, TEXT)))
  end)

  it("may be devices, pipes and standard output", function()
    local folder <close> = shell.folder()
    assert.equal(TEXT, (bash(folder, "copy /dev/stdin -o /dev/stdout", TEXT)))
    assert.equal(LARGE, (bash(folder, "cat | copy - | cat", LARGE)))
    assert.equal("still\n", (bash(folder, "copy - -o /dev/null && test -c /dev/null && echo still", TEXT)))
    assert.equal(TEXT .. "after\n", (bash(folder, "{ copy - -o /dev/stdout; echo after; } >>log; cat log", TEXT)))
  end)

  it("stay as they were if the writing fails half way", function()
    local folder <close> = shell.folder()
    local output, errors = bash(folder, "echo old >out; ulimit -f 64; copy - -o out; echo $?; cat out; ls -A", LARGE)
    assert.equal("1\nold\nout\n", output)
    assert.matches("out: error: cannot write it: File too large", errors, 1, true)
  end)

  it("give an error rather than a signal if a pipe is closed", function()
    local folder <close> = shell.folder()
    local output, errors = bash(folder, "copy - | true; echo ${PIPESTATUS[0]}", LARGE)
    assert.equal("1\n", output)
    assert.matches("Broken pipe", errors)
  end)
end)
