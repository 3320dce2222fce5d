// The IR's structures refer to each other in cycles; these are their names.
#pragma once

#include "support/base.h"

typedef struct AttributeSet AttributeSet;
typedef struct Block Block;
typedef struct DebugRecord DebugRecord;
typedef struct Function Function;
typedef struct Global Global;
typedef struct Inst Inst;
typedef struct Metadata Metadata;
typedef struct Module Module;
typedef struct Type Type;
typedef struct Use Use;
typedef struct Value Value;
