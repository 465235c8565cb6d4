// libc's functions that hand a buffer straight to the system. Each build has its own way to stand in for them.
#pragma once

#include <sys/socket.h>
#include <sys/uio.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <utility>

#include "runtime/host/guards/guards.h"

namespace cusan::guards {

/// `call()` moves bytes from the start of `parts` on, and returns their number in units of `unit`.
auto transfer(Direction direction, const iovec* parts, size_t count, size_t unit, auto call) {
  const auto rangeOf = [](const iovec& part) {
    return Range::of(part.iov_base, std::min<size_t>(part.iov_len, SSIZE_MAX));
  };
  if (!mayHold({0, UINTPTR_MAX}) || parts == nullptr || count > IOV_MAX) return call();
  SystemCall open;
  // One loan for parts that follow each other closely, as the rows of a matrix do.
  Range run;
  for (const iovec& part : std::span(parts, count)) {
    constexpr uintptr_t kClose = 1 << 20;
    const Range range = rangeOf(part);
    if (run.size() == 0 || range.begin - run.end > kClose) open.lend(std::exchange(run, range), direction);
    run.end = range.end;
  }
  open.lend(run, direction);
  const auto result = call();
  size_t left = result > 0 ? static_cast<size_t>(result) * unit : 0;
  for (const iovec& part : std::span(parts, count)) {
    open.made(Range::of(part.iov_base, std::min(left, part.iov_len)), direction);
    left -= std::min(left, part.iov_len);
  }
  return result;
}

auto transfer(Direction direction, const void* buffer, size_t count, size_t unit, auto call) {
  const iovec whole{const_cast<void*>(buffer), count * unit};
  return transfer(direction, &whole, 1, unit, call);
}

auto transfer(Direction direction, const msghdr* message, auto call) {
  const bool readable = message != nullptr && mayHold({0, UINTPTR_MAX});
  return readable ? transfer(direction, message->msg_iov, message->msg_iovlen, 1, call) : call();
}

}  // namespace cusan::guards

// X(result, name, parameters, arguments, what `transfer` takes before the call)
// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists.
#define CUSAN_FOR_BUFFER(X, name, Buffer, direction, moreParameters, moreArguments)                        \
  X(ssize_t, name, (int file, Buffer* buffer, size_t size CUSAN_SPREAD moreParameters),                    \
    (file, buffer, size CUSAN_SPREAD moreArguments), (Direction::direction, buffer, size, 1))
#define CUSAN_FOR_PARTS(X, name, direction, moreParameters, moreArguments)                                 \
  X(ssize_t, name, (int file, const iovec* parts, int count CUSAN_SPREAD moreParameters),                  \
    (file, parts, count CUSAN_SPREAD moreArguments), (Direction::direction, parts, static_cast<size_t>(count), 1))
#define CUSAN_FOR_STREAM(X, name, Buffer, direction)                                                       \
  X(size_t, name, (Buffer* buffer, size_t unit, size_t count, FILE* file), (buffer, unit, count, file),    \
    (Direction::direction, buffer, count, unit))
#define CUSAN_FOR_PROCESS(X, name, direction)                                                              \
  X(ssize_t, name, (pid_t other, const iovec* parts, size_t count, const iovec* theirs, size_t theirCount, \
    size_t flags), (other, parts, count, theirs, theirCount, flags), (Direction::direction, parts, count, 1))
// NOLINTEND(bugprone-macro-parentheses)
#define CUSAN_SPREAD(...) __VA_OPT__(,) __VA_ARGS__

/// Those that ThreadSanitizer intercepts too.
#define CUSAN_COMMON_TRANSFERS(X)                                                                          \
  CUSAN_FOR_BUFFER(X, read, void, Write, (), ())                                                           \
  CUSAN_FOR_BUFFER(X, pread, void, Write, (off_t at), (at))                                                \
  CUSAN_FOR_BUFFER(X, pread64, void, Write, (off_t at), (at))                                              \
  CUSAN_FOR_BUFFER(X, recv, void, Write, (int flags), (flags))                                             \
  CUSAN_FOR_BUFFER(X, recvfrom, void, Write, (int flags, sockaddr* from, socklen_t* n), (flags, from, n))  \
  CUSAN_FOR_BUFFER(X, write, const void, Read, (), ())                                                     \
  CUSAN_FOR_BUFFER(X, pwrite, const void, Read, (off_t at), (at))                                          \
  CUSAN_FOR_BUFFER(X, pwrite64, const void, Read, (off_t at), (at))                                        \
  CUSAN_FOR_BUFFER(X, send, const void, Read, (int flags), (flags))                                        \
  CUSAN_FOR_BUFFER(X, sendto, const void, Read, (int flags, const sockaddr* to, socklen_t n), (flags, to, n)) \
  CUSAN_FOR_PARTS(X, readv, Write, (), ())                                                                 \
  CUSAN_FOR_PARTS(X, preadv, Write, (off_t at), (at))                                                      \
  CUSAN_FOR_PARTS(X, preadv64, Write, (off_t at), (at))                                                    \
  CUSAN_FOR_PARTS(X, writev, Read, (), ())                                                                 \
  CUSAN_FOR_PARTS(X, pwritev, Read, (off_t at), (at))                                                      \
  CUSAN_FOR_PARTS(X, pwritev64, Read, (off_t at), (at))                                                    \
  CUSAN_FOR_STREAM(X, fread, void, Write)                                                                  \
  CUSAN_FOR_STREAM(X, fwrite, const void, Read)                                                            \
  CUSAN_FOR_PROCESS(X, process_vm_readv, Write)                                                            \
  CUSAN_FOR_PROCESS(X, process_vm_writev, Read)                                                            \
  X(ssize_t, recvmsg, (int file, msghdr* message, int flags), (file, message, flags), (Direction::Write, message)) \
  X(ssize_t, sendmsg, (int file, const msghdr* message, int flags), (file, message, flags), (Direction::Read, message)) \
  X(ssize_t, getrandom, (void* buffer, size_t size, unsigned flags), (buffer, size, flags),                \
    (Direction::Write, buffer, size, 1))

/// With the forms that _FORTIFY_SOURCE turns calls into.
#define CUSAN_OTHER_TRANSFERS(X)                                                                           \
  CUSAN_FOR_BUFFER(X, __read_chk, void, Write, (size_t room), (room))                                      \
  CUSAN_FOR_BUFFER(X, __pread_chk, void, Write, (off_t at, size_t room), (at, room))                       \
  CUSAN_FOR_BUFFER(X, __pread64_chk, void, Write, (off_t at, size_t room), (at, room))                     \
  CUSAN_FOR_BUFFER(X, __recv_chk, void, Write, (size_t room, int flags), (room, flags))                    \
  CUSAN_FOR_PARTS(X, preadv2, Write, (off_t at, int flags), (at, flags))                                   \
  CUSAN_FOR_PARTS(X, preadv64v2, Write, (off_t at, int flags), (at, flags))                                \
  CUSAN_FOR_PARTS(X, pwritev2, Read, (off_t at, int flags), (at, flags))                                   \
  CUSAN_FOR_PARTS(X, pwritev64v2, Read, (off_t at, int flags), (at, flags))                                \
  CUSAN_FOR_STREAM(X, fread_unlocked, void, Write)                                                         \
  CUSAN_FOR_STREAM(X, fwrite_unlocked, const void, Read)                                                   \
  X(size_t, __fread_chk, (void* buffer, size_t room, size_t unit, size_t count, FILE* file),               \
    (buffer, room, unit, count, file), (Direction::Write, buffer, count, unit))
// clang-format on

#define CUSAN_UNWRAP(...) __VA_ARGS__
