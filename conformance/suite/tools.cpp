// The tool interface, and the profiler and the leak checker that are built on it.

#include "fixture.hpp"

#include "cts-support/src/lib.rs.h"

#include <atomic>
#include <dlfcn.h>
#include <map>
#include <thread>
#include <unistd.h>

using namespace cts;

namespace {

constexpr olx_tool_phases_t Calls = OLX_TOOL_PHASE_BEGIN | OLX_TOOL_PHASE_END;

// A record, with copies of what it points to.
struct Seen : olx_tool_record_t {
  std::string Called, Name;
  uint32_t Line, Groups;
};

class Tools : public ExtensionTest {
protected:
  olx_subscription_handle_t
  watch(olx_tool_phases_t Phases, std::function<void(const Seen &)> Also = [](const Seen &) {}) {
    Hook = std::move(Also);
    auto keep = [](const olx_tool_record_t *Record, void *Test) {
      auto *Self = static_cast<Tools *>(Test);
      Seen Copy = {*Record, Record->Function ? Record->Function : "",
                   Record->KernelName ? Record->KernelName : "",
                   Record->CodeLocation ? Record->CodeLocation->LineNumber : 0,
                   Record->LaunchSize ? Record->LaunchSize->NumGroups.x : 0};
      Self->Hook(Copy);
      std::lock_guard<std::mutex> Guard(Self->Lock);
      Self->All.push_back(Copy);
    };
    olx_subscription_handle_t Made = nullptr;
    REQUIRE_OL(olxSubscribe(Phases, keep, this, &Made));
    return Made;
  }

  std::vector<Seen> seen(olx_tool_operation_t Operation,
                         olx_tool_phase_t Phase = OLX_TOOL_PHASE_END) {
    std::lock_guard<std::mutex> Guard(Lock);
    std::vector<Seen> Found;
    std::copy_if(All.begin(), All.end(), std::back_inserter(Found),
                 [&](const Seen &It) { return It.Operation == Operation && It.Phase == Phase; });
    return Found;
  }

  // The end of the one call that `Action` makes, which must have had a begin.
  Seen only(olx_tool_operation_t Operation, const std::function<ol_result_t()> &Action) {
    All.clear();
    ol_result_t Result = Action();
    if (All.size() != 2)
      throw std::runtime_error(printed(Operation) + " gave " + std::to_string(All.size()));
    const Seen &Begin = All[0], &End = All[1];
    EXPECT_EQ(std::tie(Begin.Operation, Begin.Phase), std::tuple(Operation, OLX_TOOL_PHASE_BEGIN));
    EXPECT_EQ(std::tie(End.Operation, End.Phase), std::tuple(Operation, OLX_TOOL_PHASE_END));
    EXPECT_EQ(Begin.CorrelationId, End.CorrelationId);
    EXPECT_GT(End.CorrelationId, std::exchange(LastId, End.CorrelationId));
    EXPECT_EQ(End.StructSize, sizeof(olx_tool_record_t));
    EXPECT_EQ(End.Error, Result ? Result->Code : OL_ERRC_SUCCESS);
    EXPECT_LE(End.StartTime, End.EndTime);
    return End;
  }

  // What the library prints at its last shutdown.
  std::string finalReport() {
    testing::internal::CaptureStderr();
    shutDown();
    return testing::internal::GetCapturedStderr();
  }

  std::mutex Lock;
  std::vector<Seen> All;
  std::function<void(const Seen &)> Hook;
  uint64_t LastId = 0;
};

#define ONLY(Operation, Call) only(OLX_TOOL_OPERATION_##Operation, [&] { return Call; })
#define EXPECT_SAYS(Text, Part) EXPECT_NE((Text).find(Part), std::string::npos) << (Text)

TEST_F(Tools, SeeMemoryAndWhereItsCallsAre) {
  NEEDS_PLAIN_NAMES();
  watch(Calls);
  ol_code_location_t Here = {"caller", "file.c", 12, 3};
  void *Memory = nullptr, *Pinned = nullptr;
  char Local[64] = {};
  Seen It = ONLY(ALLOCATE, olMemAllocWithCodeLoc(Device, OL_ALLOC_TYPE_DEVICE, 48, &Memory, &Here));
  EXPECT_EQ(std::tie(It.Called, It.Line, It.Device, It.Address, It.Size),
            std::tuple("olMemAlloc", 12u, Device, Memory, 48u));
  It = ONLY(COPY, olxMemcpy(nullptr, Memory, Local, 16));
  EXPECT_EQ(std::tie(It.Line, It.Address, It.Source, It.Size), std::tuple(0u, Memory, +Local, 16u));
  ol_device_handle_t Home = Device == Host ? nullptr : Device;
  EXPECT_EQ(std::tie(It.AddressDevice, It.SourceDevice), std::tuple(Home, nullptr));
  char *Staging = allocate<char>(16, OL_ALLOC_TYPE_HOST);
  It = ONLY(COPY, olxMemcpy(nullptr, Staging, Memory, 16));
  EXPECT_EQ(std::tie(It.AddressDevice, It.SourceDevice), std::tuple(nullptr, Home));
  It = ONLY(FILL, olMemFill(Queue, Memory, 1, Local, 48));
  EXPECT_EQ(std::tie(It.Device, It.Queue, It.Address, It.Size),
            std::tuple(Device, Queue, Memory, 48u));
  It = ONLY(FREE, olMemFree(Memory));
  EXPECT_EQ(std::tie(It.Device, It.Address, It.Size), std::tuple(Device, Memory, 48u));
  EXPECT_EQ(ONLY(FREE, olMemFree(Memory)).Error, OL_ERRC_INVALID_ARGUMENT);
  EXPECT_EQ(ONLY(ADOPT, olxMemAdopt(Host, OL_ALLOC_TYPE_HOST, Local, 64)).Address, Local);
  EXPECT_EQ(ONLY(DISOWN, olxMemDisown(Local)).Size, 64u);
  EXPECT_EQ(ONLY(REGISTER, olMemRegister(Device, Local, 64, 0, &Pinned)).Address, Local);
  EXPECT_EQ(ONLY(UNREGISTER, olMemUnregister(Device, Local + 9)).Address, Local);
  shutDown();
}

TEST_F(Tools, SeeProgramsQueuesLaunchesAndWaits) {
  watch(Calls);
  Bytes Image = image("names");
  ol_program_handle_t Program = nullptr;
  ol_queue_handle_t In = nullptr;
  ol_event_handle_t Event = nullptr;
  Seen It = ONLY(PROGRAM_LOAD, olCreateProgram(Device, Image.data(), Image.size(), &Program));
  EXPECT_EQ(std::tie(It.Program, It.Source, It.Size),
            std::tuple(Program, Image.data(), Image.size()));
  It = ONLY(QUEUE_CREATE, olCreateQueue(Device, &In));
  EXPECT_EQ(It.Queue, In);
  ol_symbol_handle_t Count = kernel(Program, "count");
  uint32_t *Out = allocate<uint32_t>(1);
  Shape Size = shape(1, 1);
  It = ONLY(LAUNCH, olLaunchKernel(In, Device, Count, &Out, sizeof Out, &Size));
  EXPECT_EQ(std::tie(It.Queue, It.Program, It.Kernel, It.Groups),
            std::tuple(In, Program, Count, 1u));
  EXPECT_EQ(It.Name, "shapes::count(unsigned int*)");
  EXPECT_EQ(ONLY(HOST_FUNCTION, olLaunchHostFunction(In, [](void *) {}, nullptr)).Queue, In);
  It = ONLY(EVENT_CREATE, olCreateEvent(In, &Event));
  EXPECT_EQ(It.Event, Event);
  It = ONLY(WAIT, olSyncEvent(Event));
  EXPECT_EQ(std::tie(It.Device, It.Queue, It.Event), std::tuple(Device, In, Event));
  EXPECT_EQ(ONLY(WAIT, olSyncQueue(In)).Queue, In);
  EXPECT_EQ(ONLY(WAIT, olxSyncDevice(Device)).Device, Device);
  EXPECT_EQ(ONLY(EVENT_DESTROY, olDestroyEvent(Event)).Event, Event);
  EXPECT_EQ(ONLY(QUEUE_DESTROY, olDestroyQueue(In)).Device, Device);
  EXPECT_EQ(ONLY(PROGRAM_UNLOAD, olDestroyProgram(Program)).Device, Device);
  shutDown();
}

TEST_F(Tools, SeeEachDeviceStartAndEndOnceWheneverTheySubscribe) {
  size_t Count = allDevices().size();
  for (bool Early : {false, true}) {
    if (Early)
      ASSERT_OL(olInit());
    All.clear();
    watch(Calls, [](const Seen &It) {
      if (It.Operation == OLX_TOOL_OPERATION_DEVICE_START || It.Phase == OLX_TOOL_PHASE_BEGIN)
        EXPECT_NE(text(It.Device, OL_DEVICE_INFO_NAME), "");
    });
    EXPECT_EQ(seen(OLX_TOOL_OPERATION_DEVICE_START).size(), Early ? 0 : Count);
    EXPECT_EQ(allDevices(), allDevices());
    Early ? void(olShutDown()) : shutDown();
    EXPECT_EQ(seen(OLX_TOOL_OPERATION_DEVICE_START).size(), Count);
    EXPECT_EQ(seen(OLX_TOOL_OPERATION_DEVICE_END).size(), Count);
    EXPECT_EQ(All.size(), 4 * Count);
  }
}

TEST_F(Tools, GetTheDevicesOwnTimes) {
  ol_symbol_handle_t Empty = kernel(load("basic"), "empty");
  watch(OLX_TOOL_PHASE_END | OLX_TOOL_PHASE_EXECUTED);
  {
    Gate Held(Queue);
    launch(Queue, Empty, shape(1, 1), 0);
    Held.waitUntilReached();
    dawdle();
    EXPECT_EQ(seen(OLX_TOOL_OPERATION_LAUNCH, OLX_TOOL_PHASE_EXECUTED).size(), 0u);
  }
  ASSERT_OL(olSyncQueue(Queue));
  Seen Call = seen(OLX_TOOL_OPERATION_LAUNCH).at(0), Wait = seen(OLX_TOOL_OPERATION_WAIT).at(0);
  Seen Run = seen(OLX_TOOL_OPERATION_LAUNCH, OLX_TOOL_PHASE_EXECUTED).at(0);
  EXPECT_EQ(std::tie(Run.CorrelationId, Run.Name, Run.Queue),
            std::tie(Call.CorrelationId, Call.Name, Queue));
  // A GPU's clock is matched to the host's only roughly.
  EXPECT_GE(Run.StartTime, Call.EndTime + 10'000'000);
  EXPECT_LE(Run.StartTime, Run.EndTime);
  EXPECT_LE(Run.EndTime, Wait.EndTime + 10'000'000);
  launch(Queue, Empty, shape(1, 1), 0);
  shutDown();
  EXPECT_EQ(seen(OLX_TOOL_OPERATION_LAUNCH, OLX_TOOL_PHASE_EXECUTED).size(), 2u);
}

TEST_F(Tools, MayCallTheApiButNotEndIt) {
  olx_subscription_handle_t Own = nullptr;
  Own = watch(Calls, [&](const Seen &It) {
    if (It.Operation != OLX_TOOL_OPERATION_WAIT)
      return;
    EXPECT_OL(olMemFree(allocate<char>(8)));
    EXPECT_OL_ERROR(INVALID_ARGUMENT, olShutDown(), "tool");
    EXPECT_OL(olxUnsubscribe(Own));
  });
  All.clear();
  EXPECT_OL(olSyncQueue(Queue));
  EXPECT_OL(olSyncQueue(Queue));
  EXPECT_EQ(All.size(), 1u);
  EXPECT_OL_ERROR(INVALID_ENUMERATION,
                  olxSubscribe(0, [](auto, auto) {}, nullptr, nullptr), "Phases");
  EXPECT_OL_ERROR(INVALID_ENUMERATION,
                  olxSubscribe(1, [](auto, auto) {}, nullptr, nullptr), "Phases");
}

TEST_F(Tools, AreNeverCalledOnceTheyHaveLeft) {
  std::atomic<bool> Done{false};
  inThreads(3, [&](size_t Index) {
    while (Index > 0 && !Done)
      REQUIRE_OL(olMemFree(allocate<char>(8)));
    for (size_t Round = 0; Index == 0 && Round < rounds(100, 20000); ++Round) {
      std::atomic<bool> Left{false};
      olx_subscription_handle_t Own = nullptr;
      auto check = [](const olx_tool_record_t *, void *HasLeft) {
        std::this_thread::yield();
        EXPECT_FALSE(*static_cast<std::atomic<bool> *>(HasLeft));
      };
      REQUIRE_OL(olxSubscribe(Calls, check, &Left, &Own));
      REQUIRE_OL(olxUnsubscribe(Own));
      Left = true;
    }
    Done = true;
  });
}

TEST_F(Tools, AreLoadedFromTheEnvironmentAtEachStart) {
  std::string Path(beside_program("tool.so"));
  for (int Round = 0; Round < 2; ++Round) {
    restartWith("OFFLOAD_TOOLS", (":" + Path).c_str());
    allocate<char>(8);
  }
  void *Tool = dlopen(Path.c_str(), RTLD_NOW | RTLD_NOLOAD);
  ASSERT_TRUE(Tool);
  EXPECT_EQ(*static_cast<unsigned *>(dlsym(Tool, "Starts")), 2u);
  EXPECT_EQ(*static_cast<unsigned *>(dlsym(Tool, "Allocations")), 2u);
}

TEST_F(Tools, ThatCannotStartFailTheInit) {
  shutDown();
  for (const char *Bad : {"/no/such/tool.so", "libm.so.6"}) {
    setVariable("OFFLOAD_TOOLS", Bad);
    EXPECT_OL_ERROR(INVALID_VALUE, olInit(), Bad);
  }
  setVariable("OFFLOAD_TOOLS", "");
  setVariable("OFFLOAD_PROFILE", "/no/such/folder/file");
  EXPECT_OL_ERROR(INVALID_VALUE, olxInit(nullptr), "OFFLOAD_PROFILE");
  EXPECT_OL_ERROR(UNINITIALIZED, olShutDown(), "olInit");
}

TEST_F(Tools, AreTurnedOffLikeASwitch) {
  for (const char *Off : {"0", "OFF"}) {
    setVariable("OFFLOAD_TOOLS", Off);
    restartWith("OFFLOAD_PROFILE", Off);
    EXPECT_NE(unlink(Off), 0) << "a profile was written to " << Off;
  }
}

TEST_F(Tools, TheProfileHasATrackPerQueueAndAnArrowPerCommand) {
  NEEDS_PLAIN_NAMES();
  std::string Stem = testing::TempDir() + "offload profile ",
              Path = Stem + std::to_string(getpid());
  const char *Awkward = "a\"b\\c\n\xff.c";
  ol_code_location_t Here = {"é", Awkward, 1, 2};
  restartWith("OFFLOAD_PROFILE", (Stem + "%p").c_str());
  EXPECT_SAYS(finalReport(), "written to " + Path);
  start();
  ol_symbol_handle_t Step = kernel(load("basic"), "step");
  uint32_t *Data = upload(Words(64, 1));
  for (ol_queue_handle_t In : {Queue, newQueue()}) {
    for (int Round = 0; Round < 3; ++Round)
      launch(In, Step, shape(2, 32), StepArguments{Data, 64, 1});
    EXPECT_OL(olMemFillWithCodeLoc(In, Data, 4, Words{0}.data(), 64, &Here));
    ASSERT_OL(olSyncQueue(In));
  }
  std::string Summary = finalReport();
  EXPECT_TRUE(testing::internal::RE::PartialMatch(Summary, " 6 +[0-9.]+ +[0-9.]+  step\n"))
      << Summary;
  EXPECT_TRUE(testing::internal::RE::PartialMatch(Summary, " 2 +[0-9.]+ +128 +[0-9.]+  fill\n"))
      << Summary;
  EXPECT_TRUE(testing::internal::RE::PartialMatch(
      Summary, Device == Host ? " 256 .* host to host\n" : " 256 .* host to device\n"))
      << Summary;

  std::map<std::string, int> Counts;
  std::map<uint64_t, std::string> Tracks, Arrows;
  std::map<uint64_t, double> Ends;
  for (const TimelineEvent &Each : timeline_events(Path)) {
    std::string Phase(Each.phase), Name(Each.name);
    if (Name == "thread_name")
      Tracks[Each.track] = std::string(Each.text).substr(0, 7);
    if (Phase == "X") {
      ++Counts[Tracks[Each.track] + ":" + Name];
      EXPECT_GE(Each.start + 1e-4, std::exchange(Ends[Each.track], Each.start + Each.length))
          << Name;
    }
    if (Phase == "s" || Phase == "f")
      Arrows[Each.id] += Phase;
    if (Name == "olMemFill")
      EXPECT_EQ(std::string(Each.text), "a\"b\\c\n\uFFFD.c:1:2 in é");
  }
  for (const char *Track : {"queue 1", "queue 2"})
    EXPECT_EQ(std::pair(Counts[Track + std::string(":step")], Counts[Track + std::string(":fill")]),
              std::pair(3, 1));
  // One is from the first run of the library.
  EXPECT_EQ(Counts[":olCreateQueue"], 3);
  EXPECT_EQ(Arrows.size(), 9u);
  for (const auto &[Id, Parts] : Arrows)
    EXPECT_EQ(Parts, "sf") << Id;
  unlink(Path.c_str());
}

TEST_F(Tools, TheLeakCheckNamesWhatWasNeverReleased) {
  NEEDS_PLAIN_NAMES();
  restartWith("OFFLOAD_LEAK_CHECK", "1");
  ol_code_location_t Here = {"leaky", "file\n.c", 12, 3};
  void *Memory = nullptr;
  char Local[64];
  for (int Round = 0; Round < 3; ++Round)
    ASSERT_OL(olMemAllocWithCodeLoc(Device, OL_ALLOC_TYPE_DEVICE, 100, &Memory, &Here));
  ASSERT_OL(olMemFree(Memory));
  for (size_t Offset : {0, 8, 16})
    ASSERT_OL(olMemRegister(Device, Local + Offset, 64 - Offset, 0, &Memory));
  ASSERT_OL(olMemUnregister(Device, Local + 40));
  ASSERT_OL(olMemUnregister(Device, Local + 40));
  load("basic");
  newEvent(Queue);
  std::string Report = finalReport();
  for (const char *Part :
       {"6 objects never released", "2 allocations of 200 bytes on ",
        "from olMemAlloc\n      at file\\n.c:12:3 in leaky\n", "1 registration of 64 bytes",
        "1 program on", "1 queue on", "1 event on", "+0x"})
    EXPECT_SAYS(Report, Part);

  start();
  ASSERT_OL(olMemFree(allocate<char>(8)));
  ASSERT_OL(olDestroyQueue(Queue));
  EXPECT_EQ(finalReport(), "");
}

} // namespace

TEST_F(Tools, HearOfARangeWithItsNameAndStart) {
  watch(Calls);
  const char *Name = "solve";
  Seen Range = only(OLX_TOOL_OPERATION_RANGE, [&] { return olxReportRange(Name, 1000); });
  EXPECT_EQ(std::tuple(Range.Source, Range.StartTime), std::tuple(Name, 1000u));
  for (uint64_t Now : {uint64_t{0}, UINT64_MAX})
    EXPECT_GE(only(OLX_TOOL_OPERATION_RANGE, [&] { return olxReportRange(Name, Now); }).StartTime,
              Range.EndTime);
}
