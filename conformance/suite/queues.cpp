// Queues, host functions and events.

#include "fixture.hpp"

#include <atomic>
#include <numeric>
#include <thread>

using namespace cts;
using Queues = DeviceTest;
using Events = DeviceTest;

TEST_F(Queues, KnowTheirDeviceAndWhetherTheyAreEmpty) {
  EXPECT_EQ(info<ol_device_handle_t>(Queue, OL_QUEUE_INFO_DEVICE), Device);
  EXPECT_TRUE(info<bool>(Queue, OL_QUEUE_INFO_EMPTY));
  Gate Held(Queue);
  Held.waitUntilReached();
  EXPECT_FALSE(info<bool>(Queue, OL_QUEUE_INFO_EMPTY));
  Held.open();
  ASSERT_OL(olSyncQueue(Queue));
  EXPECT_TRUE(info<bool>(Queue, OL_QUEUE_INFO_EMPTY));
}

TEST_F(Queues, RunKernelsFillsAndHostFunctionsInOrder) {
  constexpr uint32_t Count = 2048;
  ol_symbol_handle_t Step = kernel(load("basic"), "step");
  auto *Data = allocate<uint32_t>(Count, OL_ALLOC_TYPE_HOST);
  uint32_t Expected = 0;
  for (uint32_t Round = 0; Round < 200; ++Round) {
    if (Round % 50 == 0)
      ASSERT_OL(olMemFill(Queue, Data, 4, &(Expected = Round), Count * 4));
    launch(Queue, Step, shape(Count / 64, 64), StepArguments{Data, Count, Round});
    Expected = Expected * 3 + Round;
    if (Round % 7 == 3)
      enqueue(Queue, [=] { EXPECT_TRUE(Words(Data, Data + Count) == Words(Count, Expected)); });
  }
  ASSERT_OL(olSyncQueue(Queue));
  EXPECT_EQ(Words(Data, Data + Count), Words(Count, Expected));
}

TEST_F(Queues, MakeProgressWithoutAWait) {
  ol_symbol_handle_t Step = kernel(load("basic"), "step");
  uint32_t *Data = upload(Words{1});
  for (int Round = 0; Round < 3; ++Round) {
    // Long enough for every thread of the library to fall asleep.
    dawdle();
    launch(Queue, Step, shape(1, 1), StepArguments{Data, 1, 0});
    while (!info<bool>(Queue, OL_QUEUE_INFO_EMPTY))
      std::this_thread::yield();
  }
  EXPECT_EQ(word(Data), 27u);
}

TEST_F(Queues, TakeAnyAmountOfWorkWhileBlocked) {
  ol_symbol_handle_t Step = kernel(load("basic"), "step");
  uint32_t *Data = upload(Words{0}), Expected = 0;
  Gate Held(Queue);
  for (uint32_t Round = 0; Round < 5000; ++Round) {
    launch(Queue, Step, shape(1, 1), StepArguments{Data, 1, Round});
    Expected = Expected * 3 + Round;
  }
  EXPECT_EQ(word(Data), 0u);
  Held.open();
  ASSERT_OL(olSyncQueue(Queue));
  EXPECT_EQ(word(Data), Expected);
}

TEST_F(Queues, FinishTheirWorkAfterBeingDestroyed) {
  uint32_t *Data = upload(Words{1});
  ol_queue_handle_t Doomed = newQueue();
  Gate Held(Doomed);
  launch(Doomed, kernel(load("basic"), "step"), shape(1, 1), StepArguments{Data, 1, 2});
  ol_event_handle_t Done = newEvent(Doomed);
  ASSERT_OL(olDestroyQueue(Doomed));
  EXPECT_FALSE(isComplete(Done));
  Held.open();
  ASSERT_OL(olSyncEvent(Done));
  EXPECT_EQ(word(Data), 5u);
  EXPECT_EQ(info<ol_queue_handle_t>(Done, OL_EVENT_INFO_QUEUE), Doomed);
}

TEST_F(Queues, HostFunctionsRunInOrderOnAnotherThread) {
  std::vector<int> Order, Expected(100);
  std::iota(Expected.begin(), Expected.end(), 0);
  for (int Index : Expected)
    enqueue(Queue, [&, Index, Caller = std::this_thread::get_id()] {
      EXPECT_NE(std::this_thread::get_id(), Caller);
      Order.push_back(Index);
    });
  ASSERT_OL(olSyncQueue(Queue));
  EXPECT_EQ(Order, Expected);
}

TEST_F(Queues, HostFunctionsMayUseTheApi) {
  ol_queue_handle_t Outer = newQueue();
  std::atomic<bool> Ran{false};
  enqueue(Outer, [&] {
    expectUsable();
    enqueue(Outer, [&] { Ran = true; });
  });
  ASSERT_OL(olSyncQueue(Outer));
  ASSERT_OL(olSyncQueue(Outer));
  EXPECT_TRUE(Ran);
}

TEST_F(Queues, HostFunctionThatWaitsForItselfGetsAnError) {
  ol_event_handle_t Before = newEvent(Queue), After = nullptr;
  Gate Held(Queue);
  enqueue(Queue, [&] {
    EXPECT_OL_ERROR(INVALID_QUEUE, olSyncQueue(Queue), "wait for itself");
    EXPECT_OL_ERROR(INVALID_EVENT, olSyncEvent(After), "wait for itself");
    EXPECT_OL_ERROR(INVALID_EVENT, olSyncEvent(newEvent(Queue)), "wait for itself");
    EXPECT_OL_ERROR(INVALID_ARGUMENT, olShutDown(), "wait for itself");
    EXPECT_OL(olSyncEvent(Before));
  });
  After = newEvent(Queue);
  Held.open();
  ASSERT_OL(olSyncQueue(Queue));
  expectUsable();
}

TEST_F(Queues, HostFunctionMayDestroyItsOwnQueue) {
  ol_queue_handle_t Doomed = newQueue();
  Gate Held(Doomed);
  enqueue(Doomed, [&] { EXPECT_OL(olDestroyQueue(Doomed)); });
  ol_event_handle_t Done = newEvent(Doomed);
  Held.open();
  ASSERT_OL(olSyncEvent(Done));
  EXPECT_OL_ERROR(INVALID_QUEUE, olDestroyQueue(Doomed), "stale");
}

TEST_F(Events, CompleteWithTheWorkBeforeThemAlone) {
  Gate First(Queue);
  ol_event_handle_t Event = newEvent(Queue);
  Gate Second(Queue);
  EXPECT_EQ(info<ol_queue_handle_t>(Event, OL_EVENT_INFO_QUEUE), Queue);
  dawdle();
  EXPECT_FALSE(isComplete(Event));
  First.open();
  for (int Again = 0; Again < 3; ++Again) {
    ASSERT_OL(olSyncEvent(Event));
    EXPECT_TRUE(isComplete(Event));
  }
}

TEST_F(Events, OfAnEmptyQueueNeedNoWork) {
  ol_event_handle_t Event = newEvent(Queue);
  ASSERT_OL(olSyncEvent(Event));
  EXPECT_TRUE(isComplete(Event));
  EXPECT_OL(olDestroyEvent(Event));
}

TEST_F(Events, AreToldApartAmongMany) {
  const ol_queue_handle_t Queues[] = {Queue, newQueue(), newQueue()};
  std::vector<ol_event_handle_t> Made;
  for (size_t Index = 0; Index < 1000; ++Index) {
    Made.push_back(newEvent(Queues[Index % 3]));
    if (Index % 5 == 4)
      ASSERT_OL(olDestroyEvent(Made[Index - 4]));
  }
  for (size_t Index = 0; Index < Made.size(); ++Index) {
    if (Index % 5 != 0) {
      EXPECT_EQ(info<ol_queue_handle_t>(Made[Index], OL_EVENT_INFO_QUEUE), Queues[Index % 3]);
      EXPECT_OL(olDestroyEvent(Made[Index]));
    }
    EXPECT_OL_ERROR(INVALID_EVENT, olDestroyEvent(Made[Index]), "stale");
  }
}

TEST_F(Events, HoldAQueueUntilAllComplete) {
  ol_symbol_handle_t Step = kernel(load("basic"), "step");
  uint32_t *Data = upload(Words{1});
  ol_queue_handle_t Left = newQueue(), Right = newQueue();
  Gate LeftHeld(Left), RightHeld(Right);
  launch(Right, Step, shape(1, 1), StepArguments{Data, 1, 1});
  ol_event_handle_t Awaited[] = {newEvent(Left), newEvent(Queue), newEvent(Right)};
  ASSERT_OL(olWaitEvents(Queue, Awaited, 3));
  launch(Queue, Step, shape(1, 1), StepArguments{Data, 1, 2});
  for (ol_event_handle_t Event : Awaited)
    ASSERT_OL(olDestroyEvent(Event));
  LeftHeld.open();
  dawdle();
  EXPECT_EQ(word(Data), 1u);
  RightHeld.open();
  ASSERT_OL(olSyncQueue(Queue));
  EXPECT_EQ(word(Data), 14u);
}

TEST_F(Events, BadListAddsNoWait) {
  ol_queue_handle_t Blocked = newQueue();
  Gate Held(Blocked);
  ol_event_handle_t Dead = newEvent(Queue), List[] = {newEvent(Blocked), nullptr};
  ASSERT_OL(olDestroyEvent(Dead));
  EXPECT_OL(olWaitEvents(Queue, List, 0));
  EXPECT_OL_ERROR(INVALID_NULL_HANDLE, olWaitEvents(Queue, List, 2), "Events");
  List[1] = Dead;
  EXPECT_OL_ERROR(INVALID_EVENT, olWaitEvents(Queue, List, 2), "Events");
  EXPECT_OL(olSyncQueue(Queue));
}
