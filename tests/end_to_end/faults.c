// Preloaded into the program under test. Counts the calls that change FAULT_FOLDER (an absolute path) and whose path
// contains FAULT_MATCH, and at number FAULT_AT does as FAULT_KIND says:
//   kill     dies before the call, as under SIGKILL
//   full     fails this call and all later ones that need room; the first write still takes half its bytes
//   denied   fails likewise, for lack of permission
//   hang     never returns from the call
//   a number sends the process that signal, and goes on
//   nolocks  refuses every file lock, whatever the count
// FAULT_LOG gets a line "<call> <path>" for each call let through (for rename, once done), and "fault <path>".
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static int kind_is(const char* kind) { return strcmp(getenv("FAULT_KIND"), kind) == 0; }

static int is_watched(const char* path) {
  const char* folder = getenv("FAULT_FOLDER");
  const size_t length = strlen(folder);
  return strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0') &&
         strstr(path + length, getenv("FAULT_MATCH"));
}

static void note(const char* call, const char* path) {
  if (!is_watched(path)) return;
  const int log = open(getenv("FAULT_LOG"), O_WRONLY | O_CREAT | O_APPEND, 0666);
  dprintf(log, "%s %s\n", call, path);
  close(log);
}

static const char* path_of(int descriptor, char path[PATH_MAX]) {
  char link[64];
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  const ssize_t length = readlink(link, path, PATH_MAX - 1);
  path[length < 0 ? 0 : length] = '\0';
  return path;
}

enum Verdict { PASS, FAIL_FIRST, FAIL };

static enum Verdict judge(const char* path) {
  static atomic_long calls;
  if (!is_watched(path)) return PASS;
  const long past = ++calls - atol(getenv("FAULT_AT"));
  if (past == 0) note("fault", path);
  if (past >= 0 && (kind_is("full") || kind_is("denied"))) {
    errno = kind_is("full") ? ENOSPC : EACCES;
    return past == 0 ? FAIL_FIRST : FAIL;
  }
  if (past != 0) return PASS;
  const int signal_number = kind_is("kill") ? SIGKILL : atoi(getenv("FAULT_KIND"));
  if (signal_number != 0) kill(getpid(), signal_number);
  while (kind_is("hang") || kind_is("kill")) pause();
  return PASS;
}

ssize_t write(int descriptor, const void* bytes, size_t count) {
  char path[PATH_MAX];
  const enum Verdict verdict = judge(path_of(descriptor, path));
  if (verdict == FAIL) return -1;
  note("write", path);
  return REAL(write)(descriptor, bytes, verdict == FAIL_FIRST ? count / 2 : count);
}

int fsync(int descriptor) {
  char path[PATH_MAX];
  if (judge(path_of(descriptor, path)) != PASS) return -1;
  note("fsync", path);
  return REAL(fsync)(descriptor);
}

int rename(const char* from, const char* to) {
  if (judge(to) != PASS || REAL(rename)(from, to) != 0) return -1;
  note("rename", to);
  return 0;
}

int mkdir(const char* path, mode_t mode) { return judge(path) == PASS ? REAL(mkdir)(path, mode) : -1; }

// These two need no room, so they count but never fail.
int unlink(const char* path) {
  judge(path);
  return REAL(unlink)(path);
}

int ftruncate(int descriptor, off_t size) {
  char path[PATH_MAX];
  judge(path_of(descriptor, path));
  return REAL(ftruncate)(descriptor, size);
}

static int refuse_lock(void) {
  errno = ENOLCK;
  return -1;
}

int flock(int descriptor, int operation) {
  return kind_is("nolocks") ? refuse_lock() : REAL(flock)(descriptor, operation);
}

int lockf(int descriptor, int command, off_t length) {
  return kind_is("nolocks") ? refuse_lock() : REAL(lockf)(descriptor, command, length);
}

int fcntl(int descriptor, int command, ...) {
  va_list rest;
  va_start(rest, command);
  void* argument = va_arg(rest, void*);
  va_end(rest);
  const int locks = command == F_SETLK || command == F_SETLKW || command == F_OFD_SETLK || command == F_OFD_SETLKW;
  return locks && kind_is("nolocks") ? refuse_lock() : REAL(fcntl)(descriptor, command, argument);
}
