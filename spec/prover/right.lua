-- The Lua that right.rules calls.
return {
  -- Newton's iteration doubles the number of right bits each time.
  inverse = function(number)
    if number % 2 == 0 then return nil end
    local inverse = number
    for _ = 1, 6 do
      inverse = inverse * (2 - number * inverse)
    end
    return inverse
  end,
}
