// Asking how far work has got: polling, timing, and waiting for a whole device.

#include "fixture.hpp"

#include <atomic>
#include <chrono>
#include <thread>

using namespace cts;

class Progress : public ExtensionTest {
protected:
  static ol_event_handle_t timedEvent(ol_queue_handle_t In) {
    ol_event_handle_t Made = nullptr;
    REQUIRE_OL(olxCreateEvent(In, OLX_EVENT_FLAGS_ENABLE_PROFILING, &Made));
    return Made;
  }
};

TEST_F(Progress, PollingNeverBlocks) {
  bool Done = true;
  Gate Held(Queue);
  EXPECT_OL(olxQueryQueue(Queue, &Done));
  EXPECT_FALSE(Done);
  EXPECT_OL(olxQueryQueue(Queue, nullptr));
  Held.open();
  for (; !Done; std::this_thread::yield())
    ASSERT_OL(olxQueryQueue(Queue, &Done));
}

TEST_F(Progress, EventsAreTimedWhenTheyCompleteAndNotWhenTheyAreMade) {
  auto Before = std::chrono::steady_clock::now();
  Gate Held(Queue);
  ol_event_handle_t Start = timedEvent(Queue);
  // The driver takes the first time before the host function starts.
  enqueue(Queue, dawdle);
  ol_event_handle_t End = timedEvent(Queue);
  float Forward = 0, Backward = 0;
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olxGetEventElapsedTime(Start, End, &Forward), "not completed");
  Held.open();
  ASSERT_OL(olSyncEvent(End));
  std::chrono::duration<float, std::milli> Whole = std::chrono::steady_clock::now() - Before;
  EXPECT_OL(olxGetEventElapsedTime(Start, End, &Forward));
  EXPECT_OL(olxGetEventElapsedTime(End, Start, &Backward));
  EXPECT_GE(Forward, 19.9f);
  EXPECT_LE(Forward, Whole.count());
  EXPECT_FLOAT_EQ(Backward, -Forward);
}

TEST_F(Progress, OnlyProfilingEventsOfOneDeviceAreCompared) {
  ol_event_handle_t Timed = timedEvent(Queue), Plain = newEvent(Queue);
  ol_event_handle_t Beside = timedEvent(newQueue()), Elsewhere = timedEvent(newQueue(Other));
  for (ol_event_handle_t Each : {Timed, Plain, Beside, Elsewhere})
    ASSERT_OL(olSyncEvent(Each));
  float Time = 0;
  EXPECT_OL(olxGetEventElapsedTime(Timed, Beside, &Time));
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olxGetEventElapsedTime(Timed, Plain, &Time),
                  "EndEvent was made without");
  EXPECT_OL_ERROR(INVALID_DEVICE, olxGetEventElapsedTime(Timed, Elsewhere, &Time), "EndEvent");
}

TEST_F(Progress, ADevicesWaitCoversItsQueuesEvenDestroyedOnesAndNoOthers) {
  std::atomic<int> Finished{0};
  Gate Elsewhere(newQueue(Other));
  for (bool Destroyed : {false, true}) {
    ol_queue_handle_t In = newQueue();
    enqueue(In, [&] {
      dawdle();
      ++Finished;
    });
    if (Destroyed)
      ASSERT_OL(olDestroyQueue(In));
    EXPECT_OL(olxSyncDevice(Device));
    EXPECT_EQ(Finished, 1 + Destroyed);
  }
}

TEST_F(Progress, ADevicesWaitReportsAFailure) {
  launch(newQueue(), kernel(load("basic"), "trap_at"), shape(1, 32), uint32_t{3});
  EXPECT_OL_ERROR(BACKEND_FAILURE, olxSyncDevice(Device), "");
}

TEST_F(Progress, AHostFunctionCannotWaitForItself) {
  ol_event_handle_t Behind = nullptr;
  Gate Held(Queue);
  enqueue(Queue, [&] {
    void *Native = nullptr;
    EXPECT_OL_ERROR(INVALID_DEVICE, olxSyncDevice(Device), "wait for itself");
    EXPECT_OL_ERROR(INVALID_QUEUE, olxFlushQueue(Queue), "wait for itself");
    EXPECT_OL_ERROR(INVALID_EVENT, olxGetEventNativeHandle(Behind, &Native), "wait for itself");
    EXPECT_OL(olxSyncDevice(Other));
  });
  Behind = newEvent(Queue);
  Held.open();
  EXPECT_OL(olSyncQueue(Queue));
}
