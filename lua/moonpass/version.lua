---@type string
return "0.1.0"
