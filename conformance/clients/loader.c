// Opens a library by name, and prints the file in which it finds a function.

#define _GNU_SOURCE

#include <dlfcn.h>
#include <stdio.h>

int main(int Count, char **Words) {
  Dl_info Found;
  void *Library = Count == 3 ? dlopen(Words[1], RTLD_NOW) : NULL;
  if (!Library || !dladdr(dlsym(Library, Words[2]), &Found)) {
    fprintf(stderr, "%s\n", dlerror());
    return 1;
  }
  fputs(Found.dli_fname, stdout);
}
