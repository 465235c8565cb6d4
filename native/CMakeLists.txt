cmake_minimum_required(VERSION 3.20)

# The runtime goes into programs that this clang compiles, and the pass into this clang itself, so it builds both.
include(cmake/FindTools.cmake)
set(CMAKE_CXX_COMPILER "${CUSAN_CLANGXX}")
file(READ ../package.json package)
string(JSON version GET "${package}" version)
project(cusan VERSION "${version}" LANGUAGES CXX)

include(cmake/CompileByFolder.cmake)
include(cmake/Options.cmake)
include(cmake/FindMpiTools.cmake)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -fno-exceptions)
include_directories("${CMAKE_CURRENT_SOURCE_DIR}")

# Laid out like an installed prefix, so the wrappers also work straight from the build tree.
set(CUSAN_STAGE "${CMAKE_BINARY_DIR}/stage")

add_subdirectory(pass)
add_subdirectory(runtime)
add_subdirectory(wrappers)
add_subdirectory(packaging)
