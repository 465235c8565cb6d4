// ThreadSanitizer's entry points, with those that its public header leaves out.
#pragma once

#include <sanitizer/tsan_interface.h>

#include <cstddef>

extern "C" {
void __tsan_read_range_pc(void* address, size_t size, void* pc);
void __tsan_write_range_pc(void* address, size_t size, void* pc);
void __tsan_func_entry(void* pc);
void __tsan_func_exit();
void AnnotateIgnoreWritesBegin(const char* file, int line);
void AnnotateIgnoreWritesEnd(const char* file, int line);

// LLVM 19's header lacks them.
int __tsan_get_report_data(void* report, const char** description, int* count, int* stackCount, int* mopCount,
                           int* locCount, int* mutexCount, int* threadCount, int* uniqueTidCount, void** sleepTrace,
                           unsigned long traceSize);
int __tsan_get_report_stack(void* report, unsigned long index, void** trace, unsigned long traceSize);
int __tsan_get_report_mop(void* report, unsigned long index, int* tid, void** address, int* size, int* write,
                          int* atomic, void** trace, unsigned long traceSize);
}
