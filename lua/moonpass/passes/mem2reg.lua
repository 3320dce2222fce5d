---@type moonpass.PassDefinition
return {
  description = "Promotes the allocas that are only loaded and stored whole to SSA values.",
  native = "mem2reg",
}
