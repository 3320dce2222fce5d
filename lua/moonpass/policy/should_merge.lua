-- The default for gvn-pre's should_merge.

---@param candidate moonpass.Redundancy
---@return boolean
return function(candidate)
  return candidate.opcode ~= "icmp" and candidate.opcode ~= "fcmp"
end
