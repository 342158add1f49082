// PTX and LLVM IR, which are compiled when they are loaded.

#include "fixture.hpp"

#include <filesystem>
#include <fstream>
#include <sys/stat.h>
#include <thread>

using namespace cts;
namespace fs = std::filesystem;

namespace {

// In each form, `add` adds the variable `Addend` to the word of each thread.
constexpr char Ptx[] = R"(.version 7.0
.target sm_70
.address_size 64
.visible .global .align 4 .u32 Addend = 40;
.visible .entry add(
  .param .u64 Words
)
{
  .reg .u32 %r<3>;
  .reg .u64 %a<2>;
  ld.param.u64 %a0, [Words];
  mov.u32 %r0, %tid.x;
  mad.wide.u32 %a1, %r0, 4, %a0;
  ld.u32 %r1, [%a1];
  ld.global.u32 %r2, [Addend];
  add.u32 %r1, %r1, %r2;
  st.u32 [%a1], %r1;
  ret;
}
)";

constexpr char Ir[] = R"(target triple = "TRIPLE"
@Addend = protected addrspace(1) externally_initialized global i32 40
declare i32 @INDEX()
define protected KERNEL void @add(ptr %words) {
  %index = call i32 @INDEX()
  %place = getelementptr i32, ptr %words, i32 %index
  %word = load i32, ptr %place
  %addend = load i32, ptr addrspace(1) @Addend
  %sum = add i32 %word, %addend
  store i32 %sum, ptr %place
  ret void
}
)";

std::string replaced(std::string Text, const std::string &Old, const std::string &New) {
  for (size_t At = 0; (At = Text.find(Old, At)) != std::string::npos; At += New.size())
    Text.replace(At, Old.size(), New);
  return Text;
}

std::string irFor(bool Amd) {
  std::string Text = replaced(Ir, "TRIPLE", Amd ? "amdgcn-amd-amdhsa" : "nvptx64-nvidia-cuda");
  Text = replaced(Text, "KERNEL", Amd ? "amdgpu_kernel" : "ptx_kernel");
  return replaced(Text, "INDEX",
                  Amd ? "llvm.amdgcn.workitem.id.x" : "llvm.nvvm.read.ptx.sreg.tid.x");
}

} // namespace

// Each case has an empty cache of its own.
class Sources : public ExtensionTest {
protected:
  void SetUp() override {
    ExtensionTest::SetUp();
    if (IsSkipped())
      return;
    Folder = testing::TempDir() + "offload-cts-XXXXXX";
    ASSERT_NE(mkdtemp(Folder.data()), nullptr);
    setVariable("OFFLOAD_CACHE_DIR", (Folder + "/cache").c_str());
    auto Platform = info<ol_platform_handle_t>(Device, OL_DEVICE_INFO_PLATFORM);
    IsAmd = info<ol_platform_backend_t>(Platform, OL_PLATFORM_INFO_BACKEND) ==
            OL_PLATFORM_BACKEND_AMDGPU;
    Own = irFor(IsAmd);
  }

  void TearDown() override {
    if (!Folder.empty())
      fs::remove_all(Folder);
    ExtensionTest::TearDown();
  }

  bool isValid(const std::string &Text) {
    bool Valid = false;
    REQUIRE_OL(olIsValidBinary(Device, Text.data(), Text.size(), &Valid));
    return Valid;
  }

  // The folder that tests a GPU machine has the library alone.
  bool hasOlcc() {
    ol_result_t Result = olCreateProgram(Device, Own.data(), Own.size(), &Program);
    return !Result || std::string(Result->Details).find("there is no olcc") == std::string::npos;
  }

  void expectWorks(const std::string &Text) {
    EXPECT_TRUE(isValid(Text));
    ASSERT_OL(olCreateProgram(Device, Text.data(), Text.size(), &Program));
    EXPECT_EQ(word(addressOf(Program, "Addend")), 40u);
    uint32_t *Data = upload(Words{1, 2, 3});
    launch(nullptr, kernel(Program, "add"), shape(1, 3), Data);
    // The HSA simulator checks a launch of AMD's machine code, but cannot run it.
    if (!IsAmd || !std::getenv("HSA_SIM")) {
      EXPECT_EQ(download(Data, 3), (Words{41, 42, 43}));
    }
  }

  void setOlcc(const std::string &Script) {
    std::string Path = Folder + "/olcc";
    std::ofstream(Path) << "#!/bin/sh\n" << Script << "\n";
    fs::permissions(Path, fs::perms::owner_all);
    setVariable("OFFLOAD_OLCC", Path.c_str());
  }

  std::string Folder, Own;
  bool IsAmd = false;
  ol_program_handle_t Program = nullptr;
};

TEST_F(Sources, IrRuns) {
  NEEDS(hasOlcc(), "olcc");
  expectWorks(Own);
  auto Cached = [&] { return std::distance(fs::directory_iterator(Folder + "/cache"), {}); };
  auto Before = Cached();
  expectWorks(Own + '\0');
  EXPECT_TRUE(Before > 0 && Cached() == Before);
}

TEST_F(Sources, PtxRuns) {
  NEEDS(!IsAmd, "a device that takes PTX");
  NEEDS(Type == OL_DEVICE_TYPE_GPU || hasOlcc(), "olcc");
  expectWorks(Ptx);
  expectWorks(std::string(Ptx, sizeof Ptx));
  expectWorks("\ufeff" + std::string(Ptx));
}

TEST_F(Sources, MistakesAreNamedAtLoad) {
  NEEDS(hasOlcc(), "olcc");
  std::string Wrong = replaced(Own, "%word, %addend", "%word, %absent");
  EXPECT_TRUE(isValid(Wrong));
  EXPECT_OL_ERROR(INVALID_BINARY, olCreateProgram(Device, Wrong.data(), Wrong.size(), &Program),
                  "%absent");
  expectUsable();
}

TEST_F(Sources, ForOtherTargetsAreRefused) {
  setOlcc("exit 3");
  for (const std::string &Other : {irFor(!IsAmd), replaced(Ir, "TRIPLE", "x86_64-pc-linux-gnu")}) {
    EXPECT_FALSE(isValid(Other));
    EXPECT_OL_ERROR(INVALID_BINARY, olCreateProgram(Device, Other.data(), Other.size(), &Program),
                    IsAmd ? "or LLVM IR for amdgcn" : "or LLVM IR for nvptx64");
  }
}

TEST_F(Sources, AloneNeedACompiler) {
  setOlcc("echo 'olcc: error: out of order' >&2; exit 1");
  EXPECT_TRUE(isValid(Own));
  EXPECT_OL_ERROR(COMPILE_FAILURE, olCreateProgram(Device, Own.data(), Own.size(), &Program),
                  "out of order");
  setVariable("OFFLOAD_CACHE_SIZE", "much");
  EXPECT_OL_ERROR(INVALID_VALUE, olCreateProgram(Device, Own.data(), Own.size(), &Program),
                  "OFFLOAD_CACHE_SIZE");
  expectUsable();
}

TEST_F(Sources, HoldUpNoOtherThread) {
  std::string Pipe = Folder + "/pipe";
  ASSERT_EQ(mkfifo(Pipe.c_str(), 0600), 0);
  setOlcc("cat \"${0%/*}/pipe\" >&2; exit 1");
  std::thread Loader([&] {
    EXPECT_OL_ERROR(INVALID_BINARY, olCreateProgram(Device, Own.data(), Own.size(), &Program),
                    "at last");
  });
  {
    // Opening waits until the compiler runs, which goes on until the pipe is closed.
    std::ofstream ToCompiler(Pipe);
    EXPECT_TRUE(isValid(Own));
    expectUsable();
    EXPECT_OL(olDestroyProgram(load("globals")));
    ToCompiler << "at last";
  }
  Loader.join();
}
