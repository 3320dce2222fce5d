std = "lua54"
max_line_length = 120
files["spec"] = { std = "+busted" }
-- These only declare signatures.
files["lua/moonpass/meta"] = { unused = false, unused_args = false }
