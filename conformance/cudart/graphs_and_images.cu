// These are built as one file, since the headers take seconds to compile for each.

#include "array_cases.h"
#include "capture_cases.h"
#include "graph_cases.h"
#include "texture_cases.h"
