// Things that only a whole process can do. `scenarios NAME PLUGIN` exits with 0 if NAME went well.

#include "client.h"

// Another implementation has no extensions.
#undef OL_APIEXPORT
#define OL_APIEXPORT __attribute__((weak))
#include <offload/OffloadExt.h>

#include <dlfcn.h>
#include <pthread.h>

static Client Main;

static void blockForEver(void *Unused) {
  (void)Unused;
  for (;;)
    pause();
}

static void exitCleanly(void *Unused) {
  (void)Unused;
  exit(0);
}

static void workAtExit(void) {
  work(&Main);
  check(olShutDown());
  Main = startClient();
  work(&Main);
  check(olShutDown());
  _exit(0);
}

static void workAtThreadExit(void *On) { work(On); }

static void *workThenEnd(void *Key) {
  work(&Main);
  pthread_setspecific(*(pthread_key_t *)Key, &Main);
  return NULL;
}

static void *workAlone(void *First) {
  pthread_join(*(pthread_t *)First, NULL);
  usleep(20000);
  Main = startClient();
  work(&Main);
  check(olShutDown());
  _exit(0);
}

int main(int Count, char **Words) {
  demand(Count == 3, "usage: scenarios NAME PLUGIN");
  if (strcmp(Words[1], "plugin") == 0) {
    for (int Round = 0; Round < 2; ++Round) {
      void *Plugin = dlopen(Words[2], RTLD_NOW);
      demand(Plugin && dlclose(Plugin) == 0, "cannot load the plugin");
    }
    // This copy's destructor runs at exit.
    return dlopen(Words[2], RTLD_NOW) ? 0 : 1;
  }
  if (strcmp(Words[1], "first-thread-exit") == 0) {
    static pthread_t First, Second;
    First = pthread_self();
    demand(pthread_create(&Second, NULL, workAlone, &First) == 0, "cannot start a thread");
    pthread_exit(NULL);
  }
  if (strcmp(Words[1], "exit-handler") == 0) {
    // Registered first, so it runs after whatever the library registers.
    demand(atexit(workAtExit) == 0, "cannot register");
    Main = startClient();
    work(&Main);
    return 1;
  }
  Main = startClient();
  if (strcmp(Words[1], "exit-with-work-pending") == 0) {
    for (int Round = 0; Round < 2000; ++Round)
      launchStep(&Main);
    check(olCreateQueue(Main.Device, &Main.Queue));
    check(olLaunchHostFunction(Main.Queue, blockForEver, NULL));
    launchStep(&Main);
    return 0;
  }
  if (strcmp(Words[1], "exit-after-polling") == 0) {
    launchStep(&Main);
    for (bool Empty = false; !Empty; usleep(100))
      check(olxQueryQueue(Main.Queue, &Empty));
    return 0;
  }
  if (strcmp(Words[1], "import") == 0) {
    int Descriptor = (int)strtol(setting("OFFLOAD_CTS_DESCRIPTOR"), NULL, 10);
    void **Data = (void **)&Main.Args.Data;
    check(olxMemImport(Main.Device, OLX_EXTERNAL_MEMORY_EXPORTED, Descriptor, 4096, Data));
    Main.Args.Count = 1024;
    launchStep(&Main);
    check(olShutDown());
    return 0;
  }
  if (strcmp(Words[1], "exit-from-host-function") == 0) {
    check(olLaunchHostFunction(Main.Queue, exitCleanly, NULL));
    check(olSyncQueue(Main.Queue));
    return 1;
  }
  demand(strcmp(Words[1], "thread-exit") == 0, "no such scenario");
  pthread_key_t Key;
  pthread_t Thread;
  demand(pthread_key_create(&Key, workAtThreadExit) == 0 &&
             pthread_create(&Thread, NULL, workThenEnd, &Key) == 0 &&
             pthread_join(Thread, NULL) == 0,
         "cannot run a thread");
  check(olShutDown());
  return 0;
}
