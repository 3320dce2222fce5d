local lists = require "spec.support.lists"
local shell = require "spec.support.shell"

local MODULE = [[
define i32 @"</script><b id=\22bold\22>FUNCTIONS%1"(i32 %"<i>x", i32 %y) {
  %slot = alloca i32
  store i32 %"<i>x", ptr %slot
  %1 = load i32, ptr %slot
  %2 = mul i32 %1, 8
  %3 = xor i32 %2, %y
  %4 = udiv i32 %y, %3
  ret i32 %4
}
define void @other() {
  ret void
}
]]

-- Opens the page with a script of ours after its own, and returns the lines that the script reports.
local function in_browser(script)
  local folder <close> = shell.folder()
  shell.output({ "moonpass", "opt", "--html", folder / "page.html", "-" }, MODULE)
  shell.write(folder / "page.html", shell.read(folder / "page.html") .. [[<script>
    const all = (selector) => [...document.querySelectorAll(selector)];
    const texts = (selector) => all(selector).map((node) => node.textContent.trim()).join("|");
    document.title = encodeURIComponent((() => {]] .. script .. [[})().join("\n"));
  </script>]])
  local is_root = shell.output { "id", "-u" } == "0\n"
  local dom = shell.output { "chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
    "--disable-background-networking", "--disable-component-update", "--disable-sync", "--dump-dom",
    "--user-data-dir=" .. folder / "profile", "file://" .. folder / "page.html", is_root and "--no-sandbox" or nil }
  local title = dom:match "<title>(.-)</title>"
  return lists.matches(title:gsub("%%(%x%x)", function(hex) return string.char(tonumber(hex, 16)) end), "[^\n]+")
end

describe("the page #unsanitized", function()
  it("has a column for each change, marks changes, lights uses, lists rules and keeps names as text", function()
    local seen = in_browser [[
      const lines = [all("h2").map((heading) => heading.firstChild.data).join("|"),
        texts("section:nth-child(2) .added"),
        texts("section:nth-child(1) .removed"), texts(".rules li + li"), texts("option"), all("#bold, i").length];
      all("section:nth-child(3) .value").find((value) => value.textContent === "%y").click();
      lines.push(all("section:nth-child(3) .lit").length + " of " + all(".lit").length);
      filter.value = "other";
      filter.dispatchEvent(new Event("input"));
      return [...lines, texts(".line")];
    ]]
    assert.equal("input|sroa|instcombine", seen[1])
    assert.equal('%2 = mul i32 %"<i>x", 8', seen[2])
    assert.matches("^%%slot = alloca[^|]*|store[^|]*|%%1 = load[^|]*|%%2 = mul[^|]*$", seen[3])
    assert.matches("mul", seen[4])
    assert.equal([[@"</script><b id=\22bold\22>FUNCTIONS%1"|@other]], seen[5])
    assert.same({ "0", "3 of 9", "define void @other() {|ret void|}" }, { table.unpack(seen, 6) })
  end)
end)
