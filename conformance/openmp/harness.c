#define _GNU_SOURCE
#include "harness.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MaxCases = 256, MaxOutput = 1 << 20, TimeoutSeconds = 120 };

static struct {
  const char *Name;
  void (*Body)(void);
  bool IsTest;
} Cases[MaxCases];
static int CaseCount;

void addCase(const char *Name, void (*Body)(void), bool IsTest) {
  CHECK(CaseCount < MaxCases);
  Cases[CaseCount].Name = Name;
  Cases[CaseCount].Body = Body;
  Cases[CaseCount++].IsTest = IsTest;
}

void fail(const char *File, int Line, const char *Text) {
  fflush(stdout);
  fprintf(stderr, "%s:%d: failed: %s\n", File, Line, Text);
  _exit(1);
}

void checkEqual(const char *File, int Line, const char *Text, long long Found, long long Expected) {
  if (Found == Expected)
    return;
  char Message[512];
  snprintf(Message, sizeof Message, "%s is %lld; expected %lld", Text, Found, Expected);
  fail(File, Line, Message);
}

bool contains(const char *Text, const char *Part) { return strstr(Text, Part) != NULL; }

const char *besideProgram(const char *Name) {
  char Program[PATH_MAX] = {0}, *Path = NULL;
  CHECK(readlink("/proc/self/exe", Program, sizeof Program - 1) > 0);
  *strrchr(Program, '/') = 0;
  CHECK(asprintf(&Path, "%s/%s", Program, Name) > 0);
  return Path;
}

bool isStress(void) {
  const char *Value = getenv("OFFLOAD_STRESS");
  return Value && strcmp(Value, "1") == 0;
}

static char *capture(const char *Name, const char *const *Settings, int *Status) {
  int Pipe[2];
  CHECK(pipe(Pipe) == 0);
  fflush(NULL);
  pid_t Child = fork();
  if (Child == 0) {
    for (; *Settings; ++Settings)
      putenv((char *)*Settings);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    dup2(Pipe[1], STDOUT_FILENO);
    dup2(Pipe[1], STDERR_FILENO);
    execl("/proc/self/exe", "openmp-test", Name, NULL);
    _exit(127);
  }
  close(Pipe[1]);
  char *Output = calloc(MaxOutput, 1);
  FILE *Stream = fdopen(Pipe[0], "r");
  CHECK(Child > 0 && Output && Stream);
  Output[fread(Output, 1, MaxOutput - 1, Stream)] = 0;
  fclose(Stream);
  CHECK(waitpid(Child, Status, 0) == Child);
  return Output;
}

const char *runCase(const char *Name, int Signal, const char *const *Settings) {
  int Status = 0;
  const char *Output = capture(Name, Settings, &Status);
  if (Signal ? !WIFSIGNALED(Status) || WTERMSIG(Status) != Signal : Status != 0) {
    fprintf(stderr, "%s ended with status %#x after printing:\n%s", Name, Status, Output);
    _exit(1);
  }
  return Output;
}

int main(int Count, char **Words) {
  int Run = 0, Failed = 0;
  for (int I = 0; I < CaseCount; ++I) {
    if (Count > 1 && strcmp(Words[1], Cases[I].Name) == 0) {
      alarm(TimeoutSeconds);
      Cases[I].Body();
      return 0;
    }
    if (Count > 1 || !Cases[I].IsTest)
      continue;
    int Status = 0;
    char *Output = capture(Cases[I].Name, (const char *const[]){NULL}, &Status);
    ++Run;
    // A simulator reports a broken rule in this way.
    if (Status != 0 || contains(Output, "-sim:")) {
      printf("FAILED %s (status %#x)\n%s", Cases[I].Name, Status, Output);
      ++Failed;
    }
    free(Output);
  }
  printf("%d passed, %d failed\n", Run - Failed, Failed);
  return Failed > 0 || Run == 0;
}
