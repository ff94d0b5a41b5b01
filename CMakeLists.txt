cmake_minimum_required(VERSION 3.21)

file(STRINGS include/pauca.h version_line REGEX "#define PAUCA_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(pauca VERSION ${version} DESCRIPTION "Sparse solutions, exactly" LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(PAUCA_CLI "Build the command line" ON)
option(PAUCA_TESTS "Build the C tests" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-Wall -Wextra -Wshadow)

add_subdirectory(src)
if(SKBUILD)
  add_subdirectory(python)
  return()
endif()
if(PAUCA_CLI)
  add_subdirectory(cli)
endif()
