set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${CUSAN_STAGE}/lib")
add_compile_options(-fno-omit-frame-pointer)
add_subdirectory(device)

file(GLOB_RECURSE runtime_sources CONFIGURE_DEPENDS common/*.cpp cuda/*.cpp engine/*.cpp host/*.cpp kernels/*.cpp
  libraries/*.cpp probes/*.cpp report/*.cpp
  patched/absent.cpp patched/cubin_uses.cpp patched/fat_binary.cpp patched/image_uses.cpp patched/vendors.cpp)
# The first two are for the library that ../preload.mk builds.
list(FILTER runtime_sources EXCLUDE REGEX "/host/plain/|/libraries/torch.cpp$|/libraries/vendors/")

# Linked into the executable, beside ThreadSanitizer's runtime, and exported to shared libraries from there.
add_library(CusanRuntime STATIC ${runtime_sources})
target_include_directories(CusanRuntime SYSTEM PRIVATE "${CUSAN_CUDA_INCLUDE}")
target_compile_definitions(CusanRuntime PRIVATE CUSAN_LLVM_SYMBOLIZER="${CUSAN_LLVM_BIN}/llvm-symbolizer")
compile_by_folder(CusanRuntime)

# Linked beside it, unless the program links one of the libraries whose entry points it defines statically.
file(GLOB vendor_sources CONFIGURE_DEPENDS libraries/vendors/*.cpp)
add_library(CusanVendors STATIC ${vendor_sources})
target_include_directories(CusanVendors SYSTEM PRIVATE "${CUSAN_CUDA_INCLUDE}")
compile_by_folder(CusanVendors)

# Linked into every executable and shared library that has device code.
add_library(CusanCuda STATIC ../registration/registration.cpp)
target_include_directories(CusanCuda SYSTEM PRIVATE "${CUSAN_CUDA_INCLUDE}")
set_target_properties(CusanCuda PROPERTIES CXX_VISIBILITY_PRESET hidden)
add_custom_command(TARGET CusanCuda POST_BUILD VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DNM=${CMAKE_NM}" "-DARCHIVE=$<TARGET_FILE:CusanCuda>"
    "-DOUTPUT=${CUSAN_STAGE}/share/cusan/wrap-flags" -P "${PROJECT_SOURCE_DIR}/cmake/WrapFlags.cmake")

# Linked into every shared library.
add_library(CusanFallbacks STATIC ../registration/fallbacks.cpp)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(CusanFallbacks PRIVATE -mcx16)
endif()

add_subdirectory(mpi)

configure_file(include/cusan.h "${CUSAN_STAGE}/include/cusan.h" COPYONLY)
install(FILES include/cusan.h DESTINATION include)
install(TARGETS CusanRuntime CusanVendors CusanCuda CusanFallbacks DESTINATION lib)
