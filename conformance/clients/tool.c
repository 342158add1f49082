// A tool for OFFLOAD_TOOLS, which counts what it is told.

#include <offload/OffloadExt.h>

unsigned Starts, Allocations;

static void count(const olx_tool_record_t *Record, void *Counter) {
  *(unsigned *)Counter += Record->Operation == OLX_TOOL_OPERATION_ALLOCATE;
}

void olxToolStart(void) {
  Starts += olxSubscribe(OLX_TOOL_PHASE_END, count, &Allocations, NULL) == OL_SUCCESS;
}
