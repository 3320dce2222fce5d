// A signal's handler belongs to the whole process, and so there is one mapping at a time.
#include "support/mapped_file.h"

#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static atomic_bool is_taken;
static struct {
  char *bytes;
  size_t shared_size; // The file's whole pages. The rest is a copy, so that the padding cannot change.
  int descriptor;
  struct stat status;
  struct sigaction earlier_action;
} mapping;

// A fault elsewhere happens again, under the earlier handler.
static void blank_missing_pages(int signal, siginfo_t *fault, void *context) {
  (void)context;
  bool is_ours = (uintptr_t)fault->si_addr - (uintptr_t)mapping.bytes < mapping.shared_size;
  size_t start = ((uintptr_t)fault->si_addr - (uintptr_t)mapping.bytes) & ~((size_t)getpagesize() - 1);
  if (!is_ours || mmap(mapping.bytes + start, mapping.shared_size - start, PROT_READ,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
    sigaction(signal, &mapping.earlier_action, NULL);
}

static bool fill_mapping(size_t length) {
  size_t shared = mapping.shared_size;
  return fstat(mapping.descriptor, &mapping.status) == 0 &&
         mmap(mapping.bytes, shared, PROT_READ, MAP_PRIVATE | MAP_FIXED, mapping.descriptor, 0) != MAP_FAILED &&
         pread(mapping.descriptor, mapping.bytes + shared, length - shared, (off_t)shared) ==
             (ssize_t)(length - shared);
}

char *mapped_file_open(int descriptor, size_t length, size_t padding) {
  if (atomic_exchange(&is_taken, true)) return NULL;
  mapping.shared_size = length & ~((size_t)getpagesize() - 1);
  mapping.descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  mapping.bytes = mmap(NULL, length + padding, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = blank_missing_pages, .sa_flags = SA_SIGINFO},
            &mapping.earlier_action);
  if (mapping.bytes != MAP_FAILED && fill_mapping(length)) return mapping.bytes;
  if (mapping.bytes != MAP_FAILED) munmap(mapping.bytes, length + padding);
  mapped_file_close();
  return NULL;
}

bool mapped_file_has_changed(void) {
  struct stat now;
  return fstat(mapping.descriptor, &now) != 0 || now.st_size != mapping.status.st_size ||
         memcmp(&now.st_mtim, &mapping.status.st_mtim, sizeof now.st_mtim) != 0;
}

bool mapped_file_is_at(const char *path) {
  struct stat other;
  return (strcmp(path, "-") == 0 ? fstat(STDOUT_FILENO, &other) : stat(path, &other)) == 0 &&
         other.st_dev == mapping.status.st_dev && other.st_ino == mapping.status.st_ino;
}

void mapped_file_close(void) {
  sigaction(SIGBUS, &mapping.earlier_action, NULL);
  if (mapping.descriptor >= 0) close(mapping.descriptor);
  is_taken = false;
}

Text installed_file_map(const char *path) {
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return (Text){0};
  size_t length = (size_t)lseek(descriptor, 0, SEEK_END);
  const char *bytes = mmap(NULL, length, PROT_READ, MAP_PRIVATE | MAP_POPULATE, descriptor, 0);
  close(descriptor);
  return bytes == MAP_FAILED ? (Text){0} : (Text){bytes, length};
}

void installed_file_unmap(Text mapped) {
  if (mapped.length) munmap((void *)mapped.bytes, mapped.length);
}
