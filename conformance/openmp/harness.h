// Runs each test of a program in a process of its own. `PROGRAM NAME` runs one in place.

#pragma once

#include <omp.h>
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

void addCase(const char *Name, void (*Body)(void), bool IsTest);
__attribute__((noreturn)) void fail(const char *File, int Line, const char *Text);
void checkEqual(const char *File, int Line, const char *Text, long long Found, long long Expected);

/// Runs a case with some `NAME=VALUE` settings, of which the last is null. Gives all it printed,
/// after checking that it ended by `Signal`, or with zero that it succeeded.
const char *runCase(const char *Name, int Signal, const char *const *Settings);

bool contains(const char *Text, const char *Part);

/// The path of a file that was built along with this program.
const char *besideProgram(const char *Name);

/// Whether the long form of a test is wanted.
bool isStress(void);

#ifdef __cplusplus
}
#endif

#define CASE(Name, IsTest)                                                                         \
  static void Name(void);                                                                          \
  __attribute__((constructor)) static void Name##Add(void) { addCase(#Name, Name, IsTest); }       \
  static void Name(void)

#define TEST(Name) CASE(Name, true)
/// A case that only runs through `RUN`.
#define SCENARIO(Name) CASE(Name, false)
#define RUN(Name, Signal, ...) runCase(#Name, Signal, (const char *const[]){__VA_ARGS__, NULL})

#define CHECK(Condition) ((Condition) ? (void)0 : fail(__FILE__, __LINE__, #Condition))
#define CHECK_EQ(Found, Expected)                                                                  \
  checkEqual(__FILE__, __LINE__, #Found, (long long)(Found), (long long)(Expected))
#define CHECK_SAYS(Text, Part) (contains(Text, Part) ? (void)0 : fail(__FILE__, __LINE__, Text))

/// Every region starts with this, so that its host version cannot pass.
#define ON_DEVICE() (omp_is_initial_device() ? __builtin_trap() : (void)0)

#define IS_PRESENT(Pointer) omp_target_is_present(Pointer, omp_get_default_device())
