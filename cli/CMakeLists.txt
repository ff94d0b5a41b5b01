enable_language(CXX) # for base/number_text.cpp alone

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(OpenMP QUIET COMPONENTS C)
pkg_check_modules(FILE_LIBRARIES REQUIRED IMPORTED_TARGET libcjson libpng libzip zlib)

# Linking libmatio, with HDF5 and what that needs, would add 9 ms to every run. It is opened when a
# MATLAB file is, by the name that the linker would have recorded.
pkg_check_modules(MATIO REQUIRED matio)
list(GET MATIO_LINK_LIBRARIES 0 matio_link)
file(REAL_PATH ${matio_link} matio_file)
string(REGEX MATCH "libmatio[^0-9]*[0-9]+(\\.dylib)?" matio_soname ${matio_file})
set(PAUCA_MATIO_SONAME ${matio_soname} CACHE STRING "The library that reads MATLAB files")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cpp)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.c
  ${CMAKE_CURRENT_SOURCE_DIR}/ranks/module.c)
add_library(pauca_commands STATIC ${sources})
target_compile_features(pauca_commands PRIVATE cxx_std_17)
target_compile_definitions(pauca_commands
  PUBLIC _GNU_SOURCE # wcwidth and madvise
  PRIVATE MATIO_SONAME="${PAUCA_MATIO_SONAME}")
target_include_directories(pauca_commands PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(pauca_commands SYSTEM PRIVATE ${MATIO_INCLUDE_DIRS})
target_link_libraries(pauca_commands
  PUBLIC pauca_static PkgConfig::FILE_LIBRARIES Threads::Threads ${CMAKE_DL_LIBS} m)
if(OpenMP_C_FOUND)
  target_link_libraries(pauca_commands PRIVATE OpenMP::OpenMP_C)
endif()

include(ranks/Module.cmake)

add_executable(pauca_cli main.c)
set_target_properties(pauca_cli PROPERTIES
  OUTPUT_NAME pauca
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(pauca_cli PRIVATE pauca_commands)
# Only two of its functions are used, and loading it would add a millisecond to every run.
target_link_options(pauca_cli PRIVATE $<$<CXX_COMPILER_ID:GNU>:-static-libstdc++>)

install(TARGETS pauca_cli RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})
