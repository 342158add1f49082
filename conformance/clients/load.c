// Loads a file on the first device, and prints the variable `Answer` or the error.

#include <offload/OffloadAPI.h>

#include <stdio.h>
#include <stdlib.h>

static void check(ol_result_t Result) {
  if (Result != OL_SUCCESS) {
    puts(Result->Details);
    exit(EXIT_FAILURE);
  }
}

// The host device comes last.
static bool noteFirstAndLast(ol_device_handle_t Device, void *UserData) {
  ol_device_handle_t *Ends = (ol_device_handle_t *)UserData;
  Ends[0] = Ends[0] ? Ends[0] : Device;
  Ends[1] = Device;
  return true;
}

int main(int Count, char **Words) {
  static char Image[1 << 20];
  FILE *File = Count == 2 ? fopen(Words[1], "rb") : NULL;
  if (!File)
    return EXIT_FAILURE;
  size_t Size = fread(Image, 1, sizeof Image, File);
  fclose(File);

  ol_device_handle_t Ends[2] = {NULL, NULL};
  ol_program_handle_t Program;
  ol_symbol_handle_t Variable;
  void *Address;
  int Answer;
  check(olInit());
  check(olIterateDevices(noteFirstAndLast, (void *)Ends));
  check(olCreateProgram(Ends[0], Image, Size, &Program));
  check(olGetSymbol(Program, "Answer", OL_SYMBOL_KIND_GLOBAL_VARIABLE, &Variable));
  check(olGetSymbolInfo(Variable, OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS, sizeof Address,
                        (void *)&Address));
  check(olMemcpy(NULL, &Answer, Ends[1], Address, Ends[0], sizeof Answer));
  printf("the answer is %d\n", Answer);
  check(olShutDown());
  return 0;
}
