// A cuBLAS whose matrix product is a launch that tells nothing of its operands, as with tensor copies.
#include <cuda.h>

namespace {

struct Handle {
  CUkernel kernel = nullptr;
  CUstream stream = nullptr;
  void (*afterProduct)(CUstream) = nullptr;
};

}  // namespace

extern "C" {

int cublasCreate_v2(Handle** handle) {
  CUlibrary library = nullptr;
  *handle = new Handle;
  cuLibraryLoadData(&library, ".version 8.0", nullptr, nullptr, 0, nullptr, nullptr, 0);
  return cuLibraryGetKernel(&(*handle)->kernel, library, "product");
}

int cublasSetStream_v2(Handle* handle, CUstream stream) { return handle->stream = stream, 0; }
int cublasGetStream_v2(Handle* handle, CUstream* stream) { return *stream = handle->stream, 0; }
int cublasGetPointerMode_v2(Handle*, int* mode) { return *mode = 0, 0; }

/// Its own addition, by which a program plays the kernels that would follow the first.
int standInAfterProduct(Handle* handle, void (*launch)(CUstream)) { return handle->afterProduct = launch, 0; }

int cublasSgemm_v2(Handle* handle) {
  const CUresult result = cuLaunchKernel(reinterpret_cast<CUfunction>(handle->kernel), 1, 1, 1, 1, 1, 1, 0,
                                         handle->stream, nullptr, nullptr);
  if (handle->afterProduct != nullptr) handle->afterProduct(handle->stream);
  return result;
}
int cublasSgemmBatched(Handle* handle) { return cublasSgemm_v2(handle); }
}
