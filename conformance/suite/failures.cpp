// How a failure in queued work is reported.

#include "fixture.hpp"

using namespace cts;

class Failures : public DeviceTest {
protected:
  void fail(ol_queue_handle_t In) {
    launch(In, kernel(load("basic"), "trap_at"), shape(64, 32), uint32_t{1500});
  }
};

// A GPU's driver refuses all work after a fault, so only a CPU can be tested beyond the first.
#define NEEDS_RECOVERY()                                                                           \
  NEEDS(Type != OL_DEVICE_TYPE_GPU, "a device that outlives a kernel's fault")

TEST_F(Failures, ReachTheNextWaitOnTheQueue) {
  fail(Queue);
  EXPECT_OL_ERROR(BACKEND_FAILURE, olSyncQueue(Queue), "");
}

TEST_F(Failures, ReachEveryWaitOnAnEventBehindThem) {
  Gate Held(Queue);
  fail(Queue);
  ol_event_handle_t Behind = newEvent(Queue);
  Held.open();
  EXPECT_OL_ERROR(BACKEND_FAILURE, olSyncEvent(Behind), "");
  EXPECT_OL_ERROR(BACKEND_FAILURE, olSyncEvent(Behind), "");
  EXPECT_OL_ERROR(BACKEND_FAILURE, olSyncQueue(Queue), "");
}

TEST_F(Failures, ReachAQueueThatWaitsForThem) {
  ol_queue_handle_t Dependent = newQueue(Host);
  Gate Held(Queue);
  fail(Queue);
  ol_event_handle_t Behind = newEvent(Queue);
  ASSERT_OL(olWaitEvents(Dependent, &Behind, 1));
  Held.open();
  EXPECT_OL_ERROR(BACKEND_FAILURE, olSyncQueue(Dependent), "");
}

TEST_F(Failures, ReachTheCallerOfALaunchWithoutAQueue) {
  Shape Size = shape(1, 32);
  uint32_t Id = 3;
  ol_symbol_handle_t Trap = kernel(load("basic"), "trap_at");
  EXPECT_OL_ERROR(BACKEND_FAILURE, olLaunchKernel(nullptr, Device, Trap, &Id, 4, &Size), "");
}

TEST_F(Failures, AreReportedOnceAndLoseNoOtherWork) {
  NEEDS_RECOVERY();
  uint32_t *Data = upload(Words{1});
  ol_queue_handle_t Bystander = newQueue();
  Gate Held(Queue);
  ol_event_handle_t Before = newEvent(Queue);
  fail(Queue);
  fail(Queue);
  launch(Queue, kernel(load("basic"), "step"), shape(1, 1), StepArguments{Data, 1, 1});
  Held.open();
  EXPECT_OL_ERROR(BACKEND_FAILURE, olSyncQueue(Queue), "trap_at");
  EXPECT_OL(olSyncEvent(Before));
  EXPECT_OL(olSyncQueue(Bystander));
  EXPECT_OL(olSyncQueue(Queue));
  EXPECT_OL(olSyncEvent(newEvent(Queue)));
  EXPECT_EQ(word(Data), 4u);
  expectUsable();
}

TEST_F(Failures, DoNotHauntLaterEvents) {
  NEEDS_RECOVERY();
  fail(Queue);
  Gate{Queue}.waitUntilReached();
  dawdle();
  EXPECT_OL_ERROR(BACKEND_FAILURE, olSyncEvent(newEvent(Queue)), "trap_at");
  EXPECT_OL(olSyncEvent(newEvent(Queue)));
}

TEST_F(Failures, AreNotSwallowedByAShutdownThatIsCalledOff) {
  NEEDS_RECOVERY();
  enqueue(Queue, [] {
    dawdle();
    EXPECT_OL(olInit());
  });
  fail(Queue);
  ASSERT_OL(olShutDown());
  EXPECT_OL_ERROR(BACKEND_FAILURE, olSyncQueue(Queue), "trap_at");
}

TEST_F(Failures, InAConstructorFailTheLoad) {
  Bytes Image = image("failing_constructor");
  ol_program_handle_t Program = nullptr;
  EXPECT_OL_ERROR(BACKEND_FAILURE, olCreateProgram(Device, Image.data(), Image.size(), &Program),
                  "");
  EXPECT_EQ(Program, nullptr);
}

TEST_F(Failures, InADestructorStillReleaseTheProgram) {
  ol_program_handle_t Program = load("failing_destructor");
  EXPECT_OL_ERROR(BACKEND_FAILURE, olDestroyProgram(Program), "");
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olDestroyProgram(Program), "stale");
}

TEST_F(Failures, AreKeptByTheDeviceUntilTaken) {
  NEEDS_EXTENSIONS();
  olx_failure_kind_t Kind = OLX_FAILURE_KIND_OTHER;
  ol_result_t Record = nullptr;
  ASSERT_OL(olxTakeDeviceFailure(Device, &Kind, &Record));
  EXPECT_EQ(std::tuple(Kind, Record), std::tuple(OLX_FAILURE_KIND_NONE, nullptr));
  ol_queue_handle_t Gone = newQueue();
  fail(Gone);
  ol_event_handle_t Behind = newEvent(Gone);
  ASSERT_OL(olDestroyQueue(Gone));
  EXPECT_OL_ERROR(BACKEND_FAILURE, olSyncEvent(Behind), "");
  ASSERT_OL(olxTakeDeviceFailure(Device, &Kind, &Record));
  EXPECT_EQ(Kind, OLX_FAILURE_KIND_OTHER);
  EXPECT_TRUE(gave(Record, OL_ERRC_BACKEND_FAILURE, "olxTakeDeviceFailure"));
  ASSERT_OL(olxTakeDeviceFailure(Device, &Kind, nullptr));
  EXPECT_EQ(Kind, Type == OL_DEVICE_TYPE_GPU ? OLX_FAILURE_KIND_OTHER : OLX_FAILURE_KIND_NONE);
}
