// What the binding's two files on rules share.
#pragma once

#include "binding/object.h"

// rule_tables() gives the numbers and properties that lua/moonpass/meta/rules.lua lists.
int push_rule_tables(lua_State *L);
