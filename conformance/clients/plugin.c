// A library that works in its constructor and destructor, while the loader's lock is held.

#include "client.h"

static Client Plugin;

__attribute__((constructor)) static void load(void) {
  Plugin = startClient();
  work(&Plugin);
}

__attribute__((destructor)) static void unload(void) {
  work(&Plugin);
  check(olShutDown());
}
