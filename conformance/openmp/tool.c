// An OMPT tool that prints each event. TOOL_FORM chooses the `emi` or the `older` callbacks.

#define _GNU_SOURCE
#include "harness.h"

#include <dlfcn.h>
#include <omp-tools.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int HostNumber;
static ompt_id_t Region, Operation;
static void *Allocated;

static void checkCaller(const void *Address) {
  Dl_info Caller, Own;
  CHECK(dladdr(Address, &Caller) && dladdr(&HostNumber, &Own) && Caller.dli_fbase == Own.dli_fbase);
}

static void onInitialize(int Device, const char *Type, ompt_device_t *Handle,
                         ompt_function_lookup_t Lookup, const char *Documentation) {
  CHECK(*Type && Handle && !Lookup("ompt_start_trace") && !Documentation);
  printf("init%d ", Device);
}

static void onFinalize(int Device) { printf("fini%d ", Device); }

static void onLoad(int Device, const char *File, int64_t Offset, void *InFile, size_t Bytes,
                   void *Host, void *OnDevice, uint64_t Module) {
  CHECK(!File && Offset == -1 && InFile == OnDevice && Bytes > 4 &&
        memcmp(Host, "\177ELF", 4) == 0 && Module);
  printf("load%d ", Device);
}

static void onUnload(int Device, uint64_t Module) { printf("unload%d ", Module ? Device : -1); }

static void onTarget(ompt_target_t Kind, ompt_scope_endpoint_t End, int Device, ompt_data_t *Task,
                     ompt_id_t Id, const void *Caller) {
  CHECK(Device == 0 && Task && Id && (End == ompt_scope_begin ? !Region : Region == Id));
  checkCaller(Caller);
  Region = End == ompt_scope_begin ? Id : 0;
  printf(End == ompt_scope_begin ? "%d[ " : "]%d ", Kind);
}

static void onTargetEmi(ompt_target_t Kind, ompt_scope_endpoint_t End, int Device,
                        ompt_data_t *Task, ompt_data_t *TargetTask, ompt_data_t *Data,
                        const void *Caller) {
  CHECK(TargetTask);
  if (End == ompt_scope_begin)
    Data->value = 1000 + Kind;
  onTarget(Kind, End, Device, Task, Data->value, Caller);
}

static void onData(ompt_id_t Target, ompt_id_t Id, ompt_target_data_op_t Type, void *From,
                   int FromDevice, void *To, int ToDevice, size_t Bytes, const void *Caller) {
  CHECK(Target == Region && Id);
  checkCaller(Caller);
  if (Type == ompt_target_data_alloc)
    CHECK((Allocated = To));
  bool IsOutward = Type == ompt_target_data_transfer_from_device || Type == ompt_target_data_delete;
  CHECK(IsOutward ? FromDevice == 0 && From == Allocated
                  : FromDevice == HostNumber && ToDevice == 0);
  CHECK(IsOutward || To == (Type == ompt_target_data_disassociate ? NULL : Allocated));
  printf("op%d:%zu ", Type, Bytes);
}

/// Checks that what the tool stores at the start of an operation is there at its end.
static bool hasEnded(ompt_scope_endpoint_t End, ompt_id_t *Id) {
  if (End == ompt_scope_begin)
    *Id = ++Operation;
  CHECK_EQ(*Id, Operation);
  return End == ompt_scope_end;
}

static void onDataEmi(ompt_scope_endpoint_t End, ompt_data_t *TargetTask, ompt_data_t *Data,
                      ompt_id_t *Id, ompt_target_data_op_t Type, void *From, int FromDevice,
                      void *To, int ToDevice, size_t Bytes, const void *Caller) {
  CHECK(TargetTask);
  if (hasEnded(End, Id))
    onData(Data->value, *Id, Type, From, FromDevice, To, ToDevice, Bytes, Caller);
}

static void onSubmit(ompt_id_t Target, ompt_id_t Id, unsigned Teams) {
  // This goes through libomp into the library, which must not take it for the caller.
  CHECK(Target == Region && Id && omp_get_initial_device() == HostNumber);
  printf("submit%u ", Teams);
}

static void onSubmitEmi(ompt_scope_endpoint_t End, ompt_data_t *Data, ompt_id_t *Id,
                        unsigned Teams) {
  if (hasEnded(End, Id))
    onSubmit(Data->value, *Id, Teams);
}

static int initialize(ompt_function_lookup_t Lookup, int InitialDevice, ompt_data_t *Form) {
  ompt_set_callback_t Set = (ompt_set_callback_t)Lookup("ompt_set_callback");
  HostNumber = InitialDevice;
  Set(ompt_callback_device_initialize, (ompt_callback_t)onInitialize);
  Set(ompt_callback_device_finalize, (ompt_callback_t)onFinalize);
  Set(ompt_callback_device_load, (ompt_callback_t)onLoad);
  Set(ompt_callback_device_unload, (ompt_callback_t)onUnload);
  // With both forms set, only the newer may be called.
  Set(ompt_callback_target, (ompt_callback_t)onTarget);
  Set(ompt_callback_target_data_op, (ompt_callback_t)onData);
  Set(ompt_callback_target_submit, (ompt_callback_t)onSubmit);
  if (strcmp(Form->ptr, "emi") == 0) {
    Set(ompt_callback_target_emi, (ompt_callback_t)onTargetEmi);
    Set(ompt_callback_target_data_op_emi, (ompt_callback_t)onDataEmi);
    Set(ompt_callback_target_submit_emi, (ompt_callback_t)onSubmitEmi);
  }
  return 1;
}

static void finalize(ompt_data_t *Form) { printf("end of %s", (char *)Form->ptr); }

ompt_start_tool_result_t *ompt_start_tool(unsigned Version, const char *Runtime) {
  static ompt_start_tool_result_t Tool = {initialize, finalize, {0}};
  Tool.tool_data.ptr = getenv("TOOL_FORM");
  return Version && Runtime && Tool.tool_data.ptr ? &Tool : NULL;
}

SCENARIO(beWatched) {
  int A[4] = {0};
  printf("main ");
#pragma omp target teams num_teams(2) map(A)
  ON_DEVICE();
#pragma omp target enter data map(to : A)
#pragma omp target update from(A[0 : 2])
#pragma omp target nowait
  A[0] = (ON_DEVICE(), 1);
#pragma omp taskwait
#pragma omp target exit data map(release : A)
  void *Storage = omp_target_alloc(32, 0);
  omp_target_associate_ptr(A, Storage, sizeof A, 8, 0);
  omp_target_disassociate_ptr(A, 0);
  omp_target_memcpy(Storage, A, 4, 0, 0, 0, omp_get_initial_device());
  omp_target_free(Storage, 0);
  printf("%s ", Operation ? "paired" : "single");
}

TEST(aToolSeesEveryEventInOrder) {
#define EVENTS                                                                                     \
  "init0 main load0 load0 1[ op1:16 op2:16 submit2 op3:16 op4:0 ]1 2[ op1:16 op2:16 ]2 "           \
  "4[ op3:8 ]4 9[ submit1 ]9 3[ op4:0 ]3 op1:32 op5:16 op6:0 op2:4 op4:0 "
  CHECK_SAYS(RUN(beWatched, 0, "TOOL_FORM=emi"), EVENTS "paired unload0 unload0 fini0 end of emi");
  CHECK_SAYS(RUN(beWatched, 0, "TOOL_FORM=older"),
             EVENTS "single unload0 unload0 fini0 end of older");
}
