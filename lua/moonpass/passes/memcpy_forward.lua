-- Copy forwarding.
return {
  description = "Lets data go straight to where a memcpy would have taken it.",
  native = "memcpy_forward",
}
