// What becomes of regions and data at a fork, and when the program ends.

#include "harness.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/// From the copy of plugin.c that this program is linked with.
pthread_t addCount(int *Value);

/// Gives true in a new child. Gives false in the parent, once that child has succeeded.
static bool inChild(void) {
  int Status = -1;
  pid_t Child = fork();
  CHECK(Child == 0 || (waitpid(Child, &Status, 0) == Child && Status == 0));
  return Child == 0;
}

TEST(theChildOfAForkKeepsItsMappingsAndGlobals) {
  int Value = 0;
#pragma omp target enter data map(to : Value)
#pragma omp target enter data map(to : Value)
  addCount(&Value);
  // The first child uses no device before it forks again, and the second does.
  for (int Depth = 0; Depth < 3; ++Depth) {
    if (!inChild()) {
      if (Depth > 0)
        exit(0);
      addCount(&Value);
#pragma omp target update from(Value)
      CHECK_EQ(Value, 101 + 102);
      return;
    }
    if (Depth > 0)
      addCount(&Value);
  }
#pragma omp target exit data map(from : Value)
  CHECK_EQ(Value, 0);
#pragma omp target exit data map(from : Value)
  CHECK(Value == 101 + 102 + 103 && !IS_PRESENT(&Value));
  exit(0);
}

TEST(aChildMayPauseBeforeItExits) {
  int Value = 0;
  addCount(&Value);
  if (inChild()) {
    CHECK_EQ(omp_pause_resource_all(omp_pause_hard), 0);
    exit(0);
  }
}

SCENARIO(usePointersInAChild) {
  int Data[2] = {1, 2}, *Own = omp_target_alloc(sizeof(int), omp_get_default_device());
  struct {
    int *Data;
  } Holder = {Data};
  int A = 1, B = 2, C = 3, D = 4, E = 5, F = 6, Sum = 0;
#pragma omp target enter data map(to : Holder, Holder.Data[0 : 2])
#pragma omp target is_device_ptr(Own)
  *Own = Holder.Data[1] = (ON_DEVICE(), 100);
  if (!inChild())
    return;
#pragma omp target update to(Holder)
#pragma omp target parallel num_threads(2) is_device_ptr(Own) reduction(+ : Sum)
  Sum += (ON_DEVICE(), *Own + Holder.Data[1] + A - B + C - D + E * F + omp_get_device_num());
  CHECK_EQ(Sum, 2 * (200 - 2 + 30 + 1));
  omp_target_free(Own, omp_get_default_device());
  exit(0);
}

TEST(devicePointersStayValidInTheChild) {
  CHECK(!*RUN(usePointersInAChild, 0, "OFFLOAD_CPU_DEVICES=2", "OMP_DEFAULT_DEVICE=1"));
}

static int Count;

static void startCounting(int Rounds) {
#pragma omp target enter data map(to : Count)
  for (int Round = 0; Round < Rounds; ++Round) {
#pragma omp target nowait map(Count) depend(inout : Count)
    {
      usleep((ON_DEVICE(), 20000));
      printf("%d", ++Count);
    }
  }
}

static void sayExiting(void) { printf(" exiting"); }

SCENARIO(leaveRegionsPending) {
  atexit(sayExiting);
  startCounting(3);
}

SCENARIO(leaveATasksRegionsPending) {
#pragma omp task
  startCounting(50);
}

TEST(pendingRegionsFinishBeforeTheProgramEnds) {
  CHECK_SAYS(RUN(leaveRegionsPending, 0, NULL), "123 exiting");
}

static void *countAndStay(void *HasStarted) {
  startCounting(50);
  pthread_barrier_wait(HasStarted);
  for (;;)
    pause();
}

SCENARIO(leaveAnotherThreadsRegionsPending) {
  static pthread_barrier_t HasStarted;
  pthread_t Thread;
  CHECK(!pthread_barrier_init(&HasStarted, NULL, 2));
  CHECK(!pthread_create(&Thread, NULL, countAndStay, &HasStarted));
  pthread_barrier_wait(&HasStarted);
}

// The host's version of a region traps.
TEST(regionsThatNobodyWaitsForDoNotRunOnTheHostAtExit) {
  RUN(leaveATasksRegionsPending, 0, NULL);
  RUN(leaveAnotherThreadsRegionsPending, 0, NULL);
  RUN(leaveAnotherThreadsRegionsPending, 0, "OMP_TARGET_OFFLOAD=mandatory");
}

static bool CountsInDestructor;

__attribute__((destructor)) static void countInDestructor(void) {
  if (CountsInDestructor) {
    startCounting(2);
#pragma omp taskwait
  }
}

SCENARIO(leaveRegionsToADestructor) { CountsInDestructor = true; }

TEST(aDestructorsRegionsRunOnTheDevice) {
  CHECK_SAYS(RUN(leaveRegionsToADestructor, 0, NULL), "12");
}

static void expectStatus(pid_t Child, int Expected) {
  int Status = -1;
  CHECK(waitpid(Child, &Status, 0) == Child && WIFEXITED(Status));
  CHECK_EQ(WEXITSTATUS(Status), Expected);
}

SCENARIO(exitFromAChildAfterNowait) {
#pragma omp target enter data map(to : Count) nowait
#pragma omp taskwait
  pid_t Child = fork();
  if (Child == 0) {
    alarm(60);
    atexit(sayExiting);
    exit(7);
  }
  expectStatus(Child, 7);
}

SCENARIO(exitFromANowaitRegion) {
  pid_t Child = fork();
  if (Child == 0) {
    alarm(60);
    atexit(sayExiting);
#pragma omp target nowait
    exit((ON_DEVICE(), 5));
#pragma omp taskwait
  }
  expectStatus(Child, 5);
}

TEST(anExitDoesNotWaitForHelperThreadsThatCannotEnd) {
  CHECK_SAYS(RUN(exitFromAChildAfterNowait, 0, NULL), "exiting");
  CHECK_SAYS(RUN(exitFromANowaitRegion, 0, NULL), "exiting");
}
