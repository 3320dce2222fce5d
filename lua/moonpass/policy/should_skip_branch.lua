-- The default for the should_thread of gvn and gvn-pre.

---Accepts only where nothing but the branch is skipped, so that no code is copied.
---@param candidate moonpass.Threading
---@return boolean
return function(candidate)
  return candidate.instructions == 0
end
