#pragma once

#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>

namespace cusan {

/// Copies memory of this process that another thread may have unmapped. False if it is gone.
inline bool peek(pid_t self, void* to, uintptr_t from, size_t size) {
  const iovec local{to, size};
  const iovec remote{reinterpret_cast<void*>(from), size};
  // The last argument travels on the stack, where an int would leave half of its word as it was.
  return syscall(SYS_process_vm_readv, self, &local, 1L, &remote, 1L, 0L) == static_cast<long>(size);
}

}  // namespace cusan
