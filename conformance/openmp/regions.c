// Where and when regions run: threads, tasks and shared objects.

#define _GNU_SOURCE
#include "harness.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <xmmintrin.h>

/// From the copy of plugin.c that this program is linked with.
pthread_t addCount(int *Value);

static void checkRegionIsOnItsOwn(void) {
  int Level = -1, Threads = -1, Number = -1, InParallel = -1, InTask = -1, Team = 0, Sum = 0;
#pragma omp target map(Level, Threads, Number, InParallel, InTask, Team, Sum)
  {
    ON_DEVICE();
    Level = omp_get_level();
    Threads = omp_get_num_threads() * omp_get_num_teams();
    Number = omp_get_thread_num();
    InParallel = omp_in_parallel();
    InTask = omp_in_explicit_task();
#pragma omp parallel num_threads(3)
#pragma omp single
    Team = omp_get_num_threads();
#pragma omp for
    for (int I = 1; I <= 10; ++I)
      Sum += I;
  }
  CHECK(Level == 0 && Threads == 1 && Number == 0 && !InParallel && !InTask);
  CHECK(Team == 3 && Sum == 55);
}

TEST(aRegionSeesNothingOfTheHostsTeamsAndTasks) {
  checkRegionIsOnItsOwn();
#pragma omp parallel num_threads(3)
  checkRegionIsOnItsOwn();
#pragma omp parallel num_threads(1)
  checkRegionIsOnItsOwn();
#pragma omp task
  checkRegionIsOnItsOwn();
#pragma omp taskwait
#pragma omp teams distribute num_teams(2)
  for (int I = 0; I < 2; ++I)
    checkRegionIsOnItsOwn();
#pragma omp teams distribute num_teams(1)
  for (int I = 0; I < 1; ++I) {
    int Teams = 0;
#pragma omp target teams num_teams(2) reduction(+ : Teams)
    Teams += (ON_DEVICE(), 1);
    CHECK_EQ(Teams, 2);
  }
}

static int level(void) { return omp_get_level(); }
static int callLevel(void) { return level(); }

TEST(whatARegionCallsSeesNothingOfTheHostsTeam) {
#pragma omp parallel num_threads(2)
  {
    int Direct = -1, Indirect = -1;
#pragma omp target map(Direct)
    Direct = (ON_DEVICE(), callLevel());
#pragma omp target map(Indirect)
    {
      int (*volatile Function)(void) = level;
      Indirect = (ON_DEVICE(), Function());
    }
    CHECK(Direct == 0 && Indirect == 0);
  }
}

TEST(aRegionThatCannotTellStaysOnItsThread) {
  pthread_t Thread;
#pragma omp target map(from : Thread)
  Thread = (ON_DEVICE(), pthread_self());
  CHECK(pthread_equal(Thread, pthread_self()));
#pragma omp parallel num_threads(2)
  {
    int Value = 0;
    CHECK(pthread_equal(addCount(&Value), pthread_self()));
  }
}

TEST(controlVariablesStayOnTheirSide) {
  omp_set_num_threads(2);
#pragma omp target
  omp_set_num_threads((ON_DEVICE(), 5));
  CHECK_EQ(omp_get_max_threads(), 2);
#pragma omp parallel num_threads(1)
  {
    int Limited = 0, Free = 0;
#pragma omp target thread_limit(2) map(Limited)
#pragma omp parallel num_threads(4) reduction(+ : Limited)
    Limited += (ON_DEVICE(), 1);
#pragma omp target map(Free)
#pragma omp parallel num_threads(4) reduction(+ : Free)
    Free += (ON_DEVICE(), 1);
    CHECK(Limited == 2 && Free == 4);
  }
}

SCENARIO(useALargeStack) {
  int Last = 0;
#pragma omp target nowait map(from : Last)
  {
    volatile unsigned char Large[24 << 20];
    for (size_t I = sizeof Large; I > 0; I -= 4096)
      Large[I - 1] = (ON_DEVICE(), 1);
    Last = Large[4095] + omp_get_level();
  }
#pragma omp taskwait
  CHECK_EQ(Last, 1);
}

TEST(aRegionOnAnotherThreadGetsTheStackThatWasAskedFor) {
  RUN(useALargeStack, 0, "OMP_STACKSIZE=32M");
}

TEST(nowaitConstructsFollowTheirDependences) {
  enum { Count = 1000 };
  int A[Count] = {0};
  long Sum = 0;
#pragma omp target enter data map(to : A) nowait depend(out : A)
  for (int Round = 0; Round < 20; ++Round) {
#pragma omp target teams distribute parallel for nowait depend(inout : A)
    for (int I = 0; I < Count; ++I)
      A[I] = (ON_DEVICE(), A[I] * 2 % 1001 + Round);
  }
#pragma omp target teams distribute parallel for reduction(+ : Sum) nowait depend(in : A)
  for (int I = 0; I < Count; ++I)
    Sum += (ON_DEVICE(), A[I]);
#pragma omp target update from(A) nowait depend(inout : A)
#pragma omp target exit data map(release : A) nowait depend(inout : A)
#pragma omp taskwait
  long Expected = 0;
  for (int Round = 0; Round < 20; ++Round)
    Expected = Expected * 2 % 1001 + Round;
  CHECK(A[Count - 1] == Expected && Sum == Expected * Count && !IS_PRESENT(A));
}

static void runRegionsThatWait(void) {
  int Count = 0;
#pragma omp target map(Count)
  {
#pragma omp task shared(Count)
    Count += (ON_DEVICE(), 1);
#pragma omp taskwait
  }
#pragma omp target map(Count)
#pragma omp single
  Count += (ON_DEVICE(), 1);
  CHECK_EQ(Count, 2);
}

TEST(aRegionDoesNotWaitForADetachedTaskOfTheHost) {
  omp_event_handle_t Event = 0;
#pragma omp task detach(Event)
  {
  }
  runRegionsThatWait();
#pragma omp task if (0)
  runRegionsThatWait();
  omp_fulfill_event(Event);
}

TEST(aRegionDoesNotWaitForANowaitRegion) {
  int Go = 0;
#pragma omp target nowait has_device_addr(Go)
  while ((ON_DEVICE(), !__atomic_load_n(&Go, __ATOMIC_ACQUIRE)))
    usleep(100);
  runRegionsThatWait();
  __atomic_store_n(&Go, 1, __ATOMIC_RELEASE);
#pragma omp taskwait
}

static void checkRegionsInATeam(void) {
#pragma omp parallel num_threads(2)
  checkRegionIsOnItsOwn();
}

TEST(aHardPauseEndsTheThreadsOfRegions) {
  checkRegionsInATeam();
  CHECK_EQ(omp_pause_resource_all(omp_pause_hard), 0);
  checkRegionsInATeam();
  CHECK_EQ(omp_pause_resource(omp_pause_hard, 0), 0);
  checkRegionsInATeam();
  CHECK_EQ(omp_pause_resource(omp_pause_hard, omp_get_initial_device()), 0);
  checkRegionsInATeam();
}

static void checkFloatMode(bool IsChanged) {
  volatile float Tiny = 1e-30F, Small = 1e-10F;
  volatile long double One = 1;
  float Product = -1, Third = 0;
  long double LongThird = 0;
#pragma omp target parallel num_threads(2) map(Product, Third, LongThird)
  if (omp_get_thread_num() == 1) {
    Product = (ON_DEVICE(), Tiny * Small);
    Third = (float)One / 3;
    LongThird = One / 3;
  }
  CHECK_EQ(Product == 0, IsChanged);
  CHECK(Third == (IsChanged ? 0x1.555554p-2F : 0x1.555556p-2F));
  CHECK(LongThird == (IsChanged ? 0xa.aaaaaaaaaaaaaaap-5L : 0xa.aaaaaaaaaaaaaabp-5L));
}

TEST(aRegionComputesInTheModeOfItsThread) {
  for (int Round = 0; Round < 3; ++Round) {
    const bool IsChanged = Round == 1;
    _MM_SET_FLUSH_ZERO_MODE(IsChanged ? _MM_FLUSH_ZERO_ON : _MM_FLUSH_ZERO_OFF);
    fesetround(IsChanged ? FE_DOWNWARD : FE_TONEAREST);
    checkFloatMode(IsChanged);
    // From here it goes to another thread.
#pragma omp parallel num_threads(1)
    checkFloatMode(IsChanged);
  }
#pragma omp target
  fesetround((ON_DEVICE(), FE_UPWARD));
  checkFloatMode(false);
}

// The storage comes and goes all the time. An increment is lost if a region sees it before it is
// filled, or maps the original before the last copy has come back.
TEST(threadsMapTheSameDataAtOnce) {
  enum { Threads = 6, Words = 4096 };
  static int Shared[Words], *Rows[1] = {Shared};
  const int Rounds = isStress() ? 100000 : 2000;
#pragma omp parallel num_threads(Threads)
  for (int Round = 0; Round < Rounds; ++Round) {
    int Own = Round, Slot = Words - 1 - omp_get_thread_num();
    if (Round % 2) {
#pragma omp target map(Shared, Own)
      Own += (ON_DEVICE(), ++Shared[Slot]);
    } else {
#pragma omp target data map(Rows, Rows[0][0 : Words])
      addCount(&Own);
      Own = Round * 2 + 1;
#pragma omp target map(Rows, Rows[0][0 : Words])
      ++Rows[0][(ON_DEVICE(), Slot)];
    }
    CHECK_EQ(Own, Round * 2 + 1);
  }
  CHECK(Shared[Words - 1] == Rounds && Shared[Words - Threads] == Rounds && !IS_PRESENT(Shared));
}

#pragma omp begin declare target
extern int Gain;
int amplify(int Value);
#pragma omp end declare target
void setGain(int Value);

TEST(anotherSharedObjectsVariablesAndFunctionsAreTheDevices) {
  int Seen = 0, Amplified = 0;
  setGain(7);
#pragma omp target map(from : Seen, Amplified)
  {
    Seen = (ON_DEVICE(), Gain++);
    Amplified = amplify(10);
  }
  CHECK(Seen == 7 && Amplified == 80 && Gain == 1);
#pragma omp target update from(Gain)
  CHECK_EQ(Gain, 8);
}

extern int Table[2];
#pragma omp declare target link(Table)
int readTable(void);

TEST(aLinkVariableReachesEachImage) {
  Table[1] = 5;
#pragma omp target data map(to : Table)
  {
#pragma omp target map(Table)
    ++Table[(ON_DEVICE(), 1)];
    CHECK(readTable() == 6 && Table[1] == 5);
  }
}

SCENARIO(useASecondCopyOfAVariable) {
  void *Plugin = dlopen(besideProgram("libduplicate.so"), RTLD_NOW | RTLD_LOCAL);
  CHECK(Plugin);
  ((void (*)(void))dlsym(Plugin, "resetGain"))();
}

TEST(aVariableWithACopyInTwoImagesStops) {
  CHECK_SAYS(RUN(useASecondCopyOfAVariable, SIGABRT, NULL), "\"Gain\" is one object on the host");
}

static int countEntries(const char *Path) {
  DIR *Folder = opendir(Path);
  int Count = 0;
  CHECK(Folder);
  while (readdir(Folder))
    ++Count;
  closedir(Folder);
  return Count;
}

SCENARIO(loadAndUnloadPlugins) {
  int Value = 0, Descriptors = 0;
  addCount(&Value);
#pragma omp target enter data map(to : Value)
  for (int Round = 0; Round < 20; ++Round) {
    void *Plugin = dlopen(besideProgram("libopened.so"), RTLD_NOW | RTLD_LOCAL);
    CHECK(Plugin);
    int *Count = dlsym(Plugin, "Count");
    ((pthread_t (*)(int *))dlsym(Plugin, "addCount"))(&Value);
    CHECK(IS_PRESENT(Count) && *Count == 100);
    CHECK(dlclose(Plugin) == 0 && !IS_PRESENT(Count));
    Descriptors = Round ? Descriptors : countEntries("/proc/self/fd");
  }
  CHECK_EQ(countEntries("/proc/self/fd"), Descriptors);
  addCount(&Value);
#pragma omp target exit data map(from : Value)
  CHECK_EQ(Value, 21 * 101 + 102);
}

TEST(sharedObjectsComeAndGoAndLeaveNoFile) {
  char *Folder = (char *)besideProgram("temporary-XXXXXX"), *Setting = NULL;
  CHECK(mkdtemp(Folder) && asprintf(&Setting, "TMPDIR=%s", Folder) > 0 && chdir(Folder) == 0);
  RUN(loadAndUnloadPlugins, 0, Setting);
  CHECK(rmdir(Folder) == 0);
}

// Each region here loads whatever has registered, while its `dlopen` or `dlclose` is under way.
TEST(regionsRunWhileSharedObjectsComeAndGo) {
  int IsDone = 0;
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) {
    const char *Path = besideProgram("libopened.so");
    for (int Round = 0; Round < (isStress() ? 5000 : 200); ++Round)
      CHECK(dlclose(dlopen(Path, RTLD_NOW | RTLD_LOCAL)) == 0);
    __atomic_store_n(&IsDone, 1, __ATOMIC_RELAXED);
  } else {
    for (int Expected = 101, Value = 0; !__atomic_load_n(&IsDone, __ATOMIC_RELAXED); Value = 0)
      CHECK_EQ((addCount(&Value), Value), Expected++);
  }
}

TEST(noImageIsAFile) {
  int Value = 0, Images = 0;
  char Line[1024];
  addCount(&Value);
  FILE *Maps = fopen("/proc/self/maps", "r");
  CHECK(Maps);
  while (fgets(Line, sizeof Line, Maps))
    Images += contains(Line, "r-xp") && contains(Line, "/memfd:");
  fclose(Maps);
  CHECK_EQ(Images, 2);
}
