file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp ../runtime/ptx/*.cpp)
add_library(cusanTransformPass MODULE ${sources})
set_target_properties(cusanTransformPass PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${CUSAN_STAGE}/lib")
target_include_directories(cusanTransformPass SYSTEM PRIVATE "${CUSAN_LLVM_INCLUDE}")
# LLVM's symbols come from the clang that loads the plugin. The pass is a sliver of a compilation, and optimizing
# LLVM's headers is most of this project's build time.
target_compile_options(cusanTransformPass PRIVATE -fno-rtti -O0)
compile_by_folder(cusanTransformPass)
install(TARGETS cusanTransformPass DESTINATION lib)
