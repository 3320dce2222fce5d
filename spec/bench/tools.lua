-- The page, --check and moonpass cc, each beside the run that does without it.
return function(bench)
  local modules = bench.modules()
  local input, output = modules[#modules].path, bench.folder .. "/out.ll"
  local row = bench.table("Tools on " .. modules[#modules].name, { "ms" })
  local plain, page, checked = bench.commands({
    { "moonpass", "opt", input, "-o", output },
    { "moonpass", "opt", "--html", bench.folder .. "/page.html", input, "-o", output },
    { "moonpass", "opt", "--check", input, "-o", output },
  }, 3)
  row("moonpass opt", plain.seconds * 1e3)
  row("with --html", page.seconds * 1e3)
  row("with --check", checked.seconds * 1e3)

  row = bench.table("Compiling to an object", { "clang -O1 ms", "moonpass cc -p O1 ms" })
  for _, source in ipairs { "features.c", "libraries/stb.c", "libraries/fmt.cpp" } do
    local clang = { "clang-22", "-w", "-O1", "-c", "spec/programs/" .. source, "-o", bench.folder .. "/out.o" }
    local theirs, ours = bench.commands({ clang, { "moonpass", "cc", "-p", "O1", "--", table.unpack(clang) } }, 3)
    row(source, theirs.seconds * 1e3, ours.seconds * 1e3)
  end
end
