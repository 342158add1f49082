// Interop objects on the CPU, whose foreign runtime is liboffload itself.

#include "abi.h"
#include "harness.h"

#include <offload/OffloadAPI.h>
#include <string.h>
#include <unistd.h>

static int codeOf(omp_interop_t Object, int Property, int Type) {
  int Code = 99;
  if (Type == omp_irc_type_int)
    omp_get_interop_int(Object, Property, &Code);
  else if (Type == omp_irc_type_ptr)
    omp_get_interop_ptr(Object, Property, &Code);
  else
    omp_get_interop_str(Object, Property, &Code);
  return Code;
}

TEST(everyGetterGivesItsReturnCode) {
  enum { Int = omp_irc_type_int, Ptr = omp_irc_type_ptr, Str = omp_irc_type_str };
  const int Types[] = {Int, Str, Int, Str, Int, Ptr, Ptr, Ptr, Ptr};
  omp_interop_t Object = omp_interop_none;
#pragma omp interop init(target, targetsync : Object)
  for (int Asked = Str; Asked <= Int; ++Asked) {
    for (int Property = -1; Property >= omp_ipr_first; --Property) {
      int Own = Property == omp_ipr_device_context ? omp_irc_no_value : omp_irc_success;
      CHECK_EQ(codeOf(Object, Property, Asked),
               Asked == Types[-1 - Property] ? Own : Types[-1 - Property]);
      CHECK_EQ(codeOf(omp_interop_none, Property, Asked), omp_irc_empty);
      CHECK(omp_get_interop_name(Object, Property) && omp_get_interop_type_desc(Object, Property));
      CHECK(!omp_get_interop_type_desc(omp_interop_none, Property));
    }
    CHECK_EQ(codeOf(Object, omp_ipr_first - 1, Asked), omp_irc_out_of_range);
    CHECK_EQ(codeOf(Object, omp_get_num_interop_properties(Object), Asked), omp_irc_out_of_range);
  }
  for (int Code = omp_irc_other; Code <= omp_irc_no_value; ++Code)
    CHECK(omp_get_interop_rc_desc(Object, Code));
  CHECK(!omp_get_interop_rc_desc(Object, omp_irc_other - 1) && !omp_get_interop_name(Object, 0));
  CHECK(strcmp(omp_get_interop_str(Object, omp_ipr_fr_name, NULL), "liboffload") == 0);
  CHECK(strcmp(omp_get_interop_name(Object, omp_ipr_targetsync), "targetsync") == 0);
  CHECK_EQ(omp_get_interop_int(Object, omp_ipr_device_num, NULL), 0);
  omp_interop_t Stale = Object;
#pragma omp interop destroy(Object)
  CHECK(Object == omp_interop_none && codeOf(Stale, omp_ipr_fr_id, Int) == omp_irc_other);
#pragma omp interop destroy(Stale)
#pragma omp interop init(target : Object) device(omp_get_initial_device())
  CHECK(Object == omp_interop_none);
}

static void doubleSlowly(void *Value) {
  usleep(20000);
  *(int *)Value *= 2;
}

static void addForeignWork(omp_interop_t Object, int *Value) {
  CHECK(!olLaunchHostFunction(omp_get_interop_ptr(Object, omp_ipr_targetsync, NULL), doubleSlowly,
                              Value));
}

TEST(useAndDestroyWaitForTasksAndThenForTheQueue) {
  int Value = 1;
  omp_interop_t Object = omp_interop_none, None = omp_interop_none;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task depend(out : Value)
    doubleSlowly(&Value);
#pragma omp interop init(targetsync : Object) depend(in : Value)
    CHECK_EQ(Value, 2);
#pragma omp task depend(out : Value)
    addForeignWork((usleep(20000), Object), &Value);
#pragma omp interop use(Object) depend(inout : Value)
    CHECK_EQ(Value, 4);
#pragma omp task depend(out : Value)
    doubleSlowly(&Value);
#pragma omp interop use(None) depend(inout : Value)
    CHECK_EQ(Value, 8);
    addForeignWork(Object, &Value);
#pragma omp interop use(Object) depend(out : Value) nowait
#pragma omp task depend(inout : Value)
    addForeignWork((++Value, Object), &Value);
    ol_queue_handle_t Queue = omp_get_interop_ptr(Object, omp_ipr_targetsync, NULL);
#pragma omp interop destroy(Object) depend(inout : Value)
    CHECK(Value == 34 && olSyncQueue(Queue)->Code == OL_ERRC_INVALID_QUEUE);
  }
}

static void noteCompletion(omp_interop_t Object, void *Value) {
  *(int *)Value += codeOf(Object, omp_ipr_fr_id, omp_irc_type_int) == omp_irc_success;
}

TEST(theNewerCallsTellTargetFromTargetsync) {
  int Value = 1;
  InteropContext Context = {0, 0, 0};
  omp_interop_t Plain = __tgt_interop_get(NULL, 0, 0, 0, NULL, &Context, NULL);
  omp_interop_t Object = __tgt_interop_get(NULL, 1, -1, 0, NULL, &Context, NULL);
  CHECK_EQ(codeOf(Plain, omp_ipr_targetsync, omp_irc_type_ptr), omp_irc_no_value);
  addForeignWork(Object, &Value);
  CHECK_EQ(ompx_interop_add_completion_callback(Object, noteCompletion, &Value), 0);
  CHECK(__tgt_interop_use60(NULL, Object, &Context, NULL) == 0 && Value == 3);
  addForeignWork(Object, &Value);
  CHECK(__tgt_interop_release(NULL, Object, &Context, NULL) == 0 && Value == 6);
  CHECK(__tgt_interop_release(NULL, Object, &Context, NULL) != 0);
  CHECK_EQ(__tgt_interop_release(NULL, Plain, &Context, NULL), 0);
}
