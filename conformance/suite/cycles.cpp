// Host functions that wait for each other.

#include "fixture.hpp"

#include <atomic>

using namespace cts;
using Cycles = ExtensionTest;

TEST_F(Cycles, OfQueuesAreRefusedAndTheRestGoesOn) {
  for (size_t Length : {2, 3, 20}) {
    std::vector<ol_queue_handle_t> Ring(Length);
    for (size_t Index = 0; Index < Length; ++Index)
      Ring[Index] = newQueue(Index % 2 ? Host : Device);
    std::atomic<size_t> Refused{0};
    Gate Blocked(Queue);
    ol_event_handle_t Start = newEvent(Queue);
    for (size_t Index = 0; Index < Length; ++Index) {
      ASSERT_OL(olWaitEvents(Ring[Index], &Start, 1));
      enqueue(Ring[Index], [&, Next = Ring[(Index + 1) % Length]] {
        if (ol_result_t Error = olSyncQueue(Next)) {
          EXPECT_TRUE(gave(Error, OL_ERRC_INVALID_QUEUE, "olSyncQueue", "itself"));
          ++Refused;
        }
      });
    }
    Blocked.open();
    for (ol_queue_handle_t Each : Ring)
      EXPECT_OL(olSyncQueue(Each));
    EXPECT_GE(Refused, 1u);
  }
}

TEST_F(Cycles, ThroughEventsAreRefused) {
  ol_queue_handle_t Second = newQueue(Host), Third = newQueue();
  ol_event_handle_t Early = newEvent(Third), Late = nullptr;
  Gate Blocked(Queue);
  enqueue(Queue, [&] {
    EXPECT_OL(olSyncEvent(Early));
    EXPECT_OL_ERROR(INVALID_EVENT, olSyncEvent(Late), "itself");
    EXPECT_OL_ERROR(INVALID_QUEUE, olSyncQueue(Third), "itself");
    EXPECT_OL_ERROR(INVALID_DEVICE, olxSyncDevice(Host), "itself");
  });
  ol_event_handle_t Link = newEvent(Queue);
  ASSERT_OL(olWaitEvents(Second, &Link, 1));
  enqueue(Second, [] {});
  Link = newEvent(Second);
  ASSERT_OL(olDestroyQueue(Second));
  ASSERT_OL(olWaitEvents(Third, &Link, 1));
  Late = newEvent(Third);
  Blocked.open();
  EXPECT_OL(olSyncEvent(Late));
}

TEST_F(Cycles, AreRefusedOrAvoidedWhenTheyFormDuringAWait) {
  ol_queue_handle_t Second = newQueue(), OnHost = newQueue(Host);
  for (size_t Round = 0; Round < rounds(300, 10000); ++Round) {
    enqueue(OnHost,
            [&] { Round % 2 && Device != Host ? olxSyncDevice(Device) : olSyncQueue(Second); });
    enqueue(Second, [&] { olSyncQueue(OnHost); });
    ASSERT_OL(olSyncQueue(OnHost));
    ASSERT_OL(olSyncQueue(Second));
  }
}

TEST_F(Cycles, AreNotSeenWhereWaitsOnlyCross) {
  ol_queue_handle_t Second = newQueue();
  Gate Blocked(Queue);
  enqueue(Queue, dawdle);
  ol_event_handle_t Before = newEvent(Queue);
  enqueue(Second, [&] { EXPECT_OL(olSyncEvent(Before)), dawdle(); });
  enqueue(Queue, [&] { EXPECT_OL(olSyncQueue(Second)); });
  Blocked.open();
  EXPECT_OL(olSyncQueue(Queue));
}
