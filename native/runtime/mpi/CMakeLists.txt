target_sources(CusanRuntime PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}/exits.cpp")
if(NOT MPI_FOUND)
  return()
endif()

# Lists the functions that this MPI declares. MPI_Abort never returns, and conversions of handles do nothing to hide.
list(TRANSFORM MPI_CXX_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
execute_process(COMMAND "${CUSAN_CLANGXX}" ${includes} -E -P -include mpi.h -x c /dev/null
  OUTPUT_VARIABLE header COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[ \n]int[ \n]+PMPI_[A-Za-z0-9_]+" functions "${header}")
list(FILTER functions EXCLUDE REGEX "_(Abort|c2f)$")
list(TRANSFORM functions REPLACE ".*PMPI_(.*)" "CUSAN_FORWARD(\\1)")
list(REMOVE_DUPLICATES functions)
list(JOIN functions "\n" text)
file(CONFIGURE OUTPUT mpi_functions.inc CONTENT "${text}\n")

# Of two weak definitions the linker takes the first, so others.cpp, which defines every function, comes last.
add_library(CusanMPI STATIC collectives.cpp completion.cpp datatypes.cpp layout.cpp point_to_point.cpp requests.cpp
  scope.cpp transfer.cpp others.cpp)
target_include_directories(CusanMPI PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(CusanMPI PRIVATE MPI::MPI_CXX)
compile_by_folder(CusanMPI)
set_source_files_properties(others.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# A shared library that holds it must also load into a process with no runtime.
add_custom_command(TARGET CusanMPI POST_BUILD VERBATIM
  COMMAND "${CMAKE_OBJCOPY}" --wildcard "--weaken-symbol=_ZN5cusan*" "--weaken-symbol=_ZNK5cusan*"
    "$<TARGET_FILE:CusanMPI>")

# The same code, for preloading. It binds lazily, as the runtime that it calls is absent from uninstrumented processes.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(CusanMPIInterceptor MODULE "${CMAKE_CURRENT_BINARY_DIR}/empty.cpp")
target_link_libraries(CusanMPIInterceptor PRIVATE -Wl,--whole-archive CusanMPI -Wl,--no-whole-archive)
target_link_options(CusanMPIInterceptor PRIVATE -Wl,--as-needed,-z,lazy)
set_target_properties(CusanMPIInterceptor PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CUSAN_STAGE}/lib"
  INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)

install(TARGETS CusanMPI CusanMPIInterceptor DESTINATION lib)
