// Fatal errors, the environment variables, and what is printed.

#include "abi.h"
#include "harness.h"

#include <signal.h>
#include <stdio.h>

SCENARIO(mapAbsentAsPresent) {
  int Absent[4] = {0};
  printf("errors.c:%d:", __LINE__ + 1);
#pragma omp target map(present, to : Absent[1 : 2])
  ON_DEVICE();
}

SCENARIO(updateAbsentAsPresent) {
  int Absent = 0;
#pragma omp target update to(present : Absent)
}

SCENARIO(exitAbsentAsPresent) {
  int Absent = 0;
#pragma omp target exit data map(present, from : Absent)
}

SCENARIO(extendAMapping) {
  int Row[8] = {0};
#pragma omp target data map(Row[2 : 2])
#pragma omp target map(Row[0 : 3])
  ON_DEVICE();
}

SCENARIO(mapANegativeLength) {
  volatile int Length = -1;
  int Row[8] = {0};
#pragma omp target enter data map(to : Row[0 : Length])
}

TEST(aMappingErrorNamesTheVariableAndTheLine) {
  const char *Said = RUN(mapAbsentAsPresent, SIGABRT, "OMP_TARGET_OFFLOAD=default");
  char Place[32];
  CHECK(sscanf(Said, "%31[errors.c:0-9]", Place) == 1);
  Place[sizeof "errors.c:12:" - 1] = 0;
  CHECK_SAYS(Said + 1, Place);
  CHECK_SAYS(Said, "'Absent[1:2]' (declared at ");
  CHECK_SAYS(Said, "with 8 bytes must be present");
  CHECK_SAYS(RUN(updateAbsentAsPresent, SIGABRT, NULL), "'Absent'");
  CHECK_SAYS(RUN(exitAbsentAsPresent, SIGABRT, NULL), "'Absent'");
  Said = RUN(extendAMapping, SIGABRT, NULL);
  CHECK_SAYS(Said, "'Row[0:3]'");
  CHECK_SAYS(Said, "partly overlaps the mapping of 'Row[2:2]'");
  CHECK_SAYS(RUN(mapANegativeLength, SIGABRT, NULL), "has -4 bytes");
}

SCENARIO(sayWhereARegionRuns) {
  int OnHost = -1;
#pragma omp target map(from : OnHost)
  OnHost = omp_is_initial_device();
  printf("%d devices, on the %s\n", omp_get_num_devices(), OnHost ? "host" : "device");
}

SCENARIO(nameTheHost) {
  int OnHost = 0;
#pragma omp target map(from : OnHost) device(omp_get_initial_device())
  OnHost = omp_is_initial_device();
  CHECK(OnHost);
}

SCENARIO(allocateOnAMissingDevice) { omp_target_alloc(8, 5); }

SCENARIO(initOnAMissingDevice) {
  omp_interop_t Object = omp_interop_none;
#pragma omp interop init(targetsync : Object) device(77)
}

TEST(anInteropOnAMissingDeviceAborts) {
  CHECK_SAYS(RUN(initOnAMissingDevice, SIGABRT, NULL), "there is no device 77");
}

TEST(theEnvironmentDecidesWhereRegionsRun) {
  const char *const Mandatory = "OMP_TARGET_OFFLOAD=MANDATORY", *const None =
                                                                    "OFFLOAD_CPU_DEVICES=0";
  CHECK_SAYS(RUN(sayWhereARegionRuns, 0, Mandatory), "1 devices, on the device");
  CHECK_SAYS(RUN(sayWhereARegionRuns, 0, "OMP_DEFAULT_DEVICE=1"), "1 devices, on the host");
  CHECK_SAYS(RUN(sayWhereARegionRuns, SIGABRT, "OMP_DEFAULT_DEVICE=2"), "there is no device 2");
  const char *Said = RUN(sayWhereARegionRuns, 0, "OMP_TARGET_OFFLOAD=disabled");
  CHECK(contains(Said, "0 devices, on the host") && !contains(Said, "omptarget"));
  Said = RUN(sayWhereARegionRuns, 0, None);
  CHECK(contains(Said, "0 devices, on the host") && contains(Said, "holds an x86-64 ELF file"));
  CHECK_SAYS(RUN(sayWhereARegionRuns, SIGABRT, None, Mandatory), "holds an x86-64 ELF file");
  CHECK_SAYS(RUN(sayWhereARegionRuns, 0, "OFFLOAD_CPU_DEVICES=many"), "OFFLOAD_CPU_DEVICES");
  RUN(nameTheHost, 0, Mandatory);
  RUN(nameTheHost, 0, Mandatory, None);
  CHECK_SAYS(RUN(allocateOnAMissingDevice, SIGABRT, Mandatory), "there is no device 5");
}

/// Seven entries of clang 19 are as long as four of ours.
SCENARIO(registerAnOlderTable) {
  static char Token;
  static struct {
    void *Host;
    const char *Name;
    size_t Size;
    int32_t Flags, Data;
  } Older[7] = {{NULL, ".requires", 0, 0x10, 1}, {&Token, "__omp_offloading_main", 0, 0, 0}};
  static Descriptor Library = {0, NULL, (Entry *)Older, (Entry *)(Older + 7)};
  __tgt_register_lib(&Library);
}

/// An older object's entries are in a section that clang 22's linker leaves out of the table.
SCENARIO(launchARegionOfAnOlderObject) {
  static char Token;
  __tgt_target_kernel(NULL, -1, -1, 0, &Token, &(KernelArguments){.Version = 3});
}

TEST(codeFromAnOlderClangIsRefused) {
  CHECK_SAYS(RUN(registerAnOlderTable, SIGABRT, NULL), "clang or flang 19 and older");
  RUN(registerAnOlderTable, 0, "OMP_TARGET_OFFLOAD=disabled");
  CHECK_SAYS(RUN(launchARegionOfAnOlderObject, SIGABRT, NULL), "clang 19 or older");
}

extern Entry __start_llvm_offload_entries[];

SCENARIO(launchAPlainFunctionOnAGrid) {
  const Entry *Region = __start_llvm_offload_entries;
  while (Region->Size || Region->Flags)
    ++Region;
  llvmLaunchKernel(Region->Host, (Extents){4, 1, 1}, (Extents){5, 1, 1}, NULL, 0, NULL);
}

TEST(aGridLaunchOfAPlainFunctionIsRefused) {
  CHECK_SAYS(RUN(launchAPlainFunctionOnAGrid, SIGABRT, NULL), "needs a kernel that runs on a grid");
}

SCENARIO(doSomethingOfEachKind) {
  int Row[4] = {0}, Absent = 0;
#pragma omp target data map(Row)
#pragma omp target map(Row[1 : 2])
  Row[1] = (ON_DEVICE(), 1);
#pragma omp target update to(Absent)
}

TEST(aCorrectProgramLeaksNothing) {
  CHECK(!contains(RUN(doSomethingOfEachKind, 0, "OFFLOAD_LEAK_CHECK=1"), "bytes"));
}

TEST(eachBitOfTheInfoMaskHasItsLines) {
  const char *const Lines[] = {
      "tofrom 'Row[1:2]'", "is in the mapping of 'Row'",    "mappings: ",    "new mapping of 'Row'",
      "launching kernel",  "from device to host: 16 bytes", "is not updated"};
  for (int Bit = 0; Bit < 7; ++Bit) {
    char Setting[32];
    snprintf(Setting, sizeof Setting, "LIBOMPTARGET_INFO=%d", 1 << Bit);
    const char *Said = RUN(doSomethingOfEachKind, 0, Setting);
    for (int Line = 0; Line < 7; ++Line)
      CHECK_EQ(contains(Said, Lines[Line]), Line == Bit);
  }
  CHECK_SAYS(RUN(doSomethingOfEachKind, 0, "LIBOMPTARGET_INFO=-1"),
             "removing the mapping of 'Row'");
  CHECK(!*RUN(doSomethingOfEachKind, 0, NULL));
}
