// Reading a file, for the function that also optimizes it on the way.
#pragma once

#include "binding/context.h"
#include "text/reader.h"

// Pushes a new module, and reads the path at index 1 into it with the options at 2. `stream` may be NULL.
bool push_module_from_file(lua_State *L, const BodyStream *stream, Error *error);
