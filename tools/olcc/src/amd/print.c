// printf and assert on an AMD GPU. Each call adds a record to a buffer in host memory, which the
// HSA backend formats and empties; offload-hsa's output.rs is the other side. A record is complete
// in itself, since the host cannot read a GPU's memory after a fault.

#include <stddef.h>
#include <stdint.h>

enum { TEXT = 1, ASSERTION = 2, END = 3 };

// It is followed by the arguments as a C struct, the format, and the strings of the format's `%s`.
// The argument for such a string is its offset in the record.
struct record {
  uint32_t bytes;
  // Zero until the rest has been written.
  uint16_t kind;
  uint16_t argument_bytes;
};

struct buffer {
  // The bytes that calls have asked for, which may be more than there are.
  uint64_t reserved;
  // Beyond these there is room for the header that says END.
  uint64_t capacity;
  char records[];
};

// The backend sets this when it loads the program. Under another runtime nothing is printed.
struct buffer *__offload_print_buffer;

// A record in the making. With no memory, it only finds the size.
struct writer {
  char *memory;
  size_t room, used;
};

static void put(struct writer *to, char byte) {
  if (to->used < to->room)
    to->memory[to->used] = byte;
  ++to->used;
}

static void put_string(struct writer *to, const char *text, size_t most) {
  for (size_t at = 0; at < most && text[at] != 0; ++at)
    put(to, text[at]);
  put(to, 0);
}

static int is_among(char byte, const char *set) {
  while (*set != 0 && *set != byte)
    ++set;
  return *set != 0;
}

// Writes all but the header, and gives the number of arguments that the format uses.
static int write_record(struct writer *to, const char *format, const char *arguments,
                        size_t bytes) {
  for (size_t at = 0; at < bytes; ++at)
    put(to, arguments[at]);
  put_string(to, format, SIZE_MAX);

  int count = 0;
  for (size_t next = 0; *format != 0;) {
    if (*format++ != '%')
      continue;
    size_t size = sizeof(int);
    long precision = -1;
    for (; is_among(*format, "#-+ '.*0123456789hljzt"); ++format) {
      if (*format == '.') {
        precision = 0;
      } else if (*format == '*' && next + sizeof(int) <= bytes) {
        precision = precision < 0 ? precision : *(const int *)(arguments + next);
        next += sizeof(int), ++count;
      } else if (*format >= '0' && *format <= '9' && precision >= 0 && precision <= INT32_MAX) {
        precision = precision * 10 + (*format - '0');
      } else if (is_among(*format, "ljzt")) {
        size = sizeof(long);
      }
    }
    char kind = *format;
    format += kind != 0;
    if (is_among(kind, "aAeEfFgGps"))
      size = sizeof(long);
    else if (!is_among(kind, "cdiouxX"))
      continue;
    size_t at = (next + size - 1) / size * size;
    if (at + size > bytes)
      continue;
    next = at + size, ++count;
    const char *text = kind == 's' ? *(const char *const *)(arguments + at) : NULL;
    if (text != NULL && to->memory != NULL)
      *(uint64_t *)(to->memory + sizeof(struct record) + at) = to->used;
    if (text != NULL)
      put_string(to, text, precision < 0 ? SIZE_MAX : (size_t)precision);
  }
  return count;
}

__attribute__((noinline)) static int add_record(uint16_t kind, const char *format,
                                                const void *arguments, size_t bytes) {
  struct buffer *buffer = __offload_print_buffer;
  if (buffer == NULL || format == NULL || bytes > UINT16_MAX)
    return -1;
  struct writer sizing = {NULL, 0, sizeof(struct record)};
  int count = write_record(&sizing, format, arguments, bytes);
  size_t size = (sizing.used + 7) / 8 * 8, capacity = buffer->capacity;
  // Acquiring puts our writes after the host's clearing of the last records here.
  size_t start = __atomic_fetch_add(&buffer->reserved, size, __ATOMIC_ACQUIRE);
  if (start > capacity)
    return count;

  struct record *record = (struct record *)(buffer->records + start);
  if (start + size > capacity) {
    kind = END;
  } else {
    // With this the host can pass over a record that a fault has cut short.
    __atomic_store_n(&record->bytes, size, __ATOMIC_RELAXED);
    record->argument_bytes = bytes;
    struct writer writing = {(char *)record, size, sizeof(struct record)};
    write_record(&writing, format, arguments, bytes);
  }
  __atomic_store_n(&record->kind, kind, __ATOMIC_RELEASE);
  return count;
}

int __offload_print(const char *format, const void *arguments, size_t bytes) {
  return add_record(TEXT, format, arguments, bytes);
}

void __offload_report_assertion(const char *text, const char *file, unsigned line) {
  struct {
    const char *text, *file;
    size_t line;
  } arguments = {text, file, line};
  add_record(ASSERTION, "assertion `%s` failed at %s:%zu", &arguments, sizeof arguments);
  // The trap that follows does not wait for stores.
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
}
