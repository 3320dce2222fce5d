-- Writes a file that is not a module: a page, a report, a counterexample or a script.

---Raises unless all of the text reaches the file.
---@param path string
---@param text string
return function(path, text)
  local file <close>, problem = io.open(path, "wb")
  if not (file and file:write(text) and file:flush()) then error("cannot write " .. (problem or path), 0) end
end
