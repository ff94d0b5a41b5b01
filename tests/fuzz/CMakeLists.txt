# The readers alone, under libFuzzer and the sanitizers. run.sh builds and runs this project.
cmake_minimum_required(VERSION 3.21)
project(pauca_fuzz LANGUAGES C CXX)

get_filename_component(root ../.. ABSOLUTE)
find_package(PkgConfig REQUIRED)
pkg_check_modules(FILE_LIBRARIES REQUIRED IMPORTED_TARGET libcjson libpng libzip zlib)

set(CMAKE_CXX_STANDARD 17)
add_compile_options(-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
add_compile_definitions(_GNU_SOURCE FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION MATIO_SONAME="")
include_directories(${root}/cli ${root}/include)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${root}/cli/read/*.c ${root}/cli/data/*.c)
list(FILTER sources EXCLUDE REGEX reading_options)
set(others dataset.c labels.c samples.c base/output.c base/memory.c base/messages.c base/number_text.cpp base/parallel.c
  base/progress.c base/suggest.c base/text.c base/text_index.c saved/document.c saved/read.c)
list(TRANSFORM others PREPEND ${root}/cli/)
add_library(readers OBJECT harness.c ${sources} ${others})
target_link_libraries(readers PUBLIC PkgConfig::FILE_LIBRARIES ${CMAKE_DL_LIBS})

foreach(target table npy matrix_market libsvm stored model)
  add_executable(fuzz_${target} ${target}.c)
  target_link_libraries(fuzz_${target} PRIVATE readers)
  target_link_options(fuzz_${target} PRIVATE -fsanitize=fuzzer,address,undefined
    LINKER:--wrap=source_open)
endforeach()
