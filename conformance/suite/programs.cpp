// Programs, their symbols and their images.

#include "fixture.hpp"

#include "cts-support/src/lib.rs.h"

#include <cstring>
#include <dlfcn.h>
#include <filesystem>
#include <fstream>
#include <sys/mman.h>
#include <unistd.h>

using namespace cts;

class Programs : public DeviceTest {
protected:
  // A word to which the program's destructors append their digits.
  uint32_t *watchDestructors(ol_program_handle_t Program) {
    auto *Digits = allocate<uint32_t>(1, OL_ALLOC_TYPE_HOST);
    *Digits = 0;
    REQUIRE_OL(olMemcpy(nullptr, addressOf(Program, "Destructed"), Device, &Digits, Host, 8));
    return Digits;
  }
};

TEST_F(Programs, FindSymbolsByNameAndKind) {
  ol_program_handle_t Program = load("globals");
  ol_symbol_handle_t Kernel = kernel(Program, "count"), Array = variable(Program, "Zeroed");
  EXPECT_EQ(kernel(Program, "count"), Kernel);
  EXPECT_EQ(variable(Program, "Zeroed"), Array);
  EXPECT_EQ(info<ol_symbol_kind_t>(Kernel, OL_SYMBOL_INFO_KIND), OL_SYMBOL_KIND_KERNEL);
  EXPECT_EQ(info<ol_symbol_kind_t>(Array, OL_SYMBOL_INFO_KIND), OL_SYMBOL_KIND_GLOBAL_VARIABLE);
  EXPECT_EQ(info<size_t>(Array, OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE), 256u);
}

TEST_F(Programs, MissingSymbolsAreNotFound) {
  ol_program_handle_t Program = load("globals");
  ol_symbol_handle_t Found = nullptr;
  for (const char *Name : {"absent", "", "Counter", "malloc", "\xff\n"})
    EXPECT_OL_ERROR(NOT_FOUND, olGetSymbol(Program, Name, OL_SYMBOL_KIND_KERNEL, &Found), "Name");
  for (const char *Name : {"absent", "count", "environ"})
    EXPECT_OL_ERROR(NOT_FOUND, olGetSymbol(Program, Name, OL_SYMBOL_KIND_GLOBAL_VARIABLE, &Found),
                    Name);
}

TEST_F(Programs, KernelsHaveNoAddressOrSize) {
  ol_symbol_handle_t Kernel = kernel(load("globals"), "count");
  size_t Value = 0;
  for (auto Name : {OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS, OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE}) {
    EXPECT_OL_ERROR(SYMBOL_KIND, olGetSymbolInfo(Kernel, Name, sizeof Value, &Value),
                    "is a kernel");
    EXPECT_OL_ERROR(SYMBOL_KIND, olGetSymbolInfoSize(Kernel, Name, &Value), "is a kernel");
  }
}

TEST_F(Programs, KernelsNameTheirExecutor) {
  NEEDS_EXTENSIONS();
  const char *Forced = std::getenv("OFFLOAD_CPU_EXECUTOR");
  std::string OnCpu = Forced ? Forced : "vector";
  EXPECT_EQ(text(kernel(load("groups"), "scan"), OLX_SYMBOL_INFO_KERNEL_EXECUTOR),
            Type == OL_DEVICE_TYPE_GPU ? "native" : OnCpu);
}

TEST_F(Programs, VariablesAreOperandsButNoAllocations) {
  ol_program_handle_t Program = load("globals");
  auto *Zeroed = static_cast<uint32_t *>(addressOf(Program, "Zeroed"));
  EXPECT_EQ(download(Zeroed, 64), Words(64, 0));
  EXPECT_EQ(download(static_cast<uint32_t *>(addressOf(Program, "Primes")), 4),
            (Words{2, 3, 5, 7}));
  uint32_t *Sum = upload(Words{0}), Pattern = 3;
  ASSERT_OL(olMemFill(Queue, Zeroed + 4, 4, &Pattern, 240));
  launch(Queue, kernel(Program, "sum_zeroed"), shape(1, 64), Sum);
  ASSERT_OL(olSyncQueue(Queue));
  EXPECT_EQ(word(Sum), 180u);
  size_t Size = 0;
  EXPECT_OL_ERROR(NOT_FOUND, olGetMemInfoSize(Zeroed, OL_MEM_INFO_SIZE, &Size), "Ptr");
}

TEST_F(Programs, VariablesAreGuardedLikeAllocations) {
  NEEDS_CPU();
  ol_program_handle_t Program = load("globals");
  void *Counter = addressOf(Program, "Counter"), *Primes = addressOf(Program, "Primes");
  uint64_t Value = 0;
  EXPECT_OL_ERROR(INVALID_SIZE, olMemcpy(nullptr, Counter, Device, &Value, Host, 8), "variable");
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olMemcpy(nullptr, Primes, Device, &Value, Host, 4), "constant");
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olMemFill(Queue, Primes, 4, &Value, 4), "constant");
  ASSERT_OL(olDestroyProgram(Program));
  EXPECT_OL_ERROR(INVALID_ARGUMENT, olMemcpy(nullptr, &Value, Host, Counter, Device, 4), "SrcPtr");
}

TEST_F(Programs, EachLoadHasItsOwnGlobals) {
  ol_program_handle_t Kept = load("globals");
  for (uint32_t Round = 1; Round <= 3; ++Round) {
    ol_program_handle_t Fresh = load("globals");
    for (ol_program_handle_t Program : {Kept, Fresh})
      launch(Queue, kernel(Program, "count"), shape(1, 1), char{});
    ASSERT_OL(olSyncQueue(Queue));
    EXPECT_EQ(word(addressOf(Kept, "Counter")), 40 + Round);
    EXPECT_EQ(word(addressOf(Fresh, "Counter")), 41u);
    ASSERT_OL(olDestroyProgram(Fresh));
  }
}

TEST_F(Programs, ConstructorsRunByPriority) {
  EXPECT_EQ(word(addressOf(load("globals"), "Constructed")), 1234u);
}

TEST_F(Programs, ObjectsAreConstructed) {
  int *Out = allocate<int>(3);
  run("objects", "evaluate", shape(1, 3), Out);
  EXPECT_EQ(download(Out, 3), (std::vector<int>{10, 15, 20}));
}

TEST_F(Programs, DestructorsRunOnDestroy) {
  ol_program_handle_t Program = load("globals");
  uint32_t *Digits = watchDestructors(Program);
  launch(Queue, kernel(Program, "append"), shape(1, 1), uint32_t{9});
  ASSERT_OL(olSyncQueue(Queue));
  Gate Unrelated(newQueue());
  ASSERT_OL(olDestroyProgram(Program));
  EXPECT_EQ(*Digits, 912u);
}

TEST_F(Programs, DestructorsRunAtTheLastShutdown) {
  static uint32_t Digits;
  Digits = 0;
  void *Pinned = nullptr;
  ASSERT_OL(olMemRegister(Device, &Digits, sizeof Digits, 0, &Pinned));
  ASSERT_OL(olMemcpy(nullptr, addressOf(load("globals"), "Destructed"), Device, &Pinned, Host, 8));
  shutDown();
  EXPECT_EQ(Digits, 12u);
}

TEST_F(Programs, DestroyedWithWorkPendingRunItFirst) {
  ol_program_handle_t Program = load("globals");
  uint32_t *Digits = watchDestructors(Program);
  Gate Held(Queue);
  launch(Queue, kernel(Program, "append"), shape(1, 1), uint32_t{9});
  ASSERT_OL(olDestroyProgram(Program));
  // This would take its place, had it been unloaded.
  load("groups");
  EXPECT_EQ(*Digits, 0u);
  Held.open();
  ASSERT_OL(olSyncQueue(Queue));
  EXPECT_EQ(*Digits, 912u);
}

TEST_F(Programs, LeaveNoFileOrDescriptorBehind) {
  NEEDS_CPU();
  std::string Folder = testing::TempDir() + "offload-cts-XXXXXX";
  ASSERT_NE(mkdtemp(Folder.data()), nullptr);
  restartWith("TMPDIR", Folder.c_str());
  ASSERT_OL(olDestroyProgram(load("globals")));
  size_t Descriptors = process_usage().descriptors;
  for (int Round = 0; Round < 50; ++Round)
    ASSERT_OL(olDestroyProgram(load("globals")));
  EXPECT_EQ(process_usage().descriptors, Descriptors);
  for (int Live = 0; Live < 200; ++Live)
    load("globals");
  EXPECT_LE(process_usage().descriptors, Descriptors + 64);
  EXPECT_TRUE(std::filesystem::is_empty(Folder));
  std::filesystem::remove_all(Folder);
}

TEST_F(Programs, CanBeReadByADebugger) {
  NEEDS_CPU();
  Dl_info Loaded{};
  ASSERT_NE(dladdr(addressOf(load("globals"), "Counter"), &Loaded), 0);
  std::string Magic(4, ' ');
  std::ifstream(Loaded.dli_fname).read(Magic.data(), 4);
  EXPECT_EQ(Magic, "\177ELF") << Loaded.dli_fname;
}

class Images : public DeviceTest {
protected:
  // Tries to load bytes that end where readable memory does, so that reading past them faults.
  ol_result_t loadAtEdge(const uint8_t *Data, size_t Size, bool &Valid) {
    size_t Page = sysconf(_SC_PAGESIZE), Room = (Size / Page + 1) * Page;
    auto *Area = static_cast<uint8_t *>(
        mmap(nullptr, Room + Page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    EXPECT_EQ(mprotect(Area + Room, Page, PROT_NONE), 0);
    std::memcpy(Area + Room - Size, Data, Size);
    EXPECT_OL(olIsValidBinary(Device, Area + Room - Size, Size, &Valid));
    ol_result_t Result = olCreateProgram(Device, Area + Room - Size, Size, &Program);
    munmap(Area, Room + Page);
    return Result;
  }

  void expectRefused(const uint8_t *Data, size_t Size) {
    bool Valid = true;
    EXPECT_TRUE(
        gave(loadAtEdge(Data, Size, Valid), OL_ERRC_INVALID_BINARY, "olCreateProgram", "ProgData"))
        << Size << " bytes";
    EXPECT_FALSE(Valid) << Size << " bytes";
  }

  ol_program_handle_t Program = nullptr;
  Bytes Good = image("globals");
};

TEST_F(Images, AreNotNeededAfterLoading) {
  bool Valid = false;
  ASSERT_TRUE(
      gave(loadAtEdge(Good.data(), Good.size(), Valid), OL_ERRC_SUCCESS, "olCreateProgram"));
  EXPECT_TRUE(Valid);
  launch(nullptr, kernel(Program, "count"), shape(1, 1), char{});
  EXPECT_EQ(word(addressOf(Program, "Counter")), 41u);
}

TEST_F(Images, TruncatedAreRefused) {
  for (size_t Size = 0; Size < Good.size(); Size += Size < 200 ? 1 : rounds(97, 1))
    expectRefused(Good.data(), Size);
  expectRefused(Good.data(), Good.size() - 1);
  expectUsable();
}

TEST_F(Images, ForeignAreRefused) {
  std::ifstream File(std::string(beside_program("plugin.so")), std::ios::binary);
  Bytes Library(std::istreambuf_iterator<char>(File), {});
  ASSERT_FALSE(Library.empty());
  std::string Source = "__gpu_kernel void kernel(void) {}\n";
  for (const Bytes &Foreign : {Library, Bytes(4096, 0), Bytes(Source.begin(), Source.end())})
    expectRefused(Foreign.data(), Foreign.size());
  expectUsable();
}

TEST_F(Images, DamagedAreRefusedOrUnharmed) {
  NEEDS(Type != OL_DEVICE_TYPE_GPU, "images that carry a checksum");
  size_t Refused = 0, Rounds = rounds(300, 20000);
  for (uint64_t Seed = 0; Seed < Rounds; ++Seed) {
    rust::Vec<uint8_t> Damaged = damaged({Good.data(), Good.size()}, Seed);
    bool Valid = false;
    ol_result_t Result = loadAtEdge(Damaged.data(), Damaged.size(), Valid);
    ASSERT_TRUE(gave(Result, Valid ? OL_ERRC_SUCCESS : OL_ERRC_INVALID_BINARY, "olCreateProgram"))
        << "seed " << Seed;
    Refused += !Valid;
    if (Valid) {
      EXPECT_EQ(word(addressOf(Program, "Constructed")), 1234u) << "seed " << Seed;
      ASSERT_OL(olDestroyProgram(Program));
    }
  }
  EXPECT_GT(Refused, Rounds / 2);
}
