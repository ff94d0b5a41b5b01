add_library(test_support STATIC support.c convolution_support.c)
target_link_libraries(test_support PUBLIC pauca_static m)
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR}/src)

function(pauca_test name)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE test_support ${ARGN})
  add_test(NAME ${name} COMMAND ${name})
endfunction()

# These need no cmocka, so that they can be cross-compiled and run in an emulator.
pauca_test(test_kernels)
pauca_test(test_convolution)
if(CMAKE_CROSSCOMPILING)
  return()
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
foreach(name test_arguments test_cholesky test_cv test_lasso test_pursuit test_shadow
    test_splitting)
  pauca_test(${name} PkgConfig::cmocka)
endforeach()

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  foreach(name test_backends test_interruption)
    pauca_test(${name} PkgConfig::cmocka)
    target_sources(${name} PRIVATE pretend_device.c)
    target_link_options(${name} PRIVATE LINKER:--wrap=pc_open_cuda)
  endforeach()
  target_link_options(test_interruption PRIVATE LINKER:--wrap=aligned_alloc,--wrap=realloc)
endif()

foreach(name test_convolution test_lasso)
  foreach(kernels portable avx2)
    add_test(NAME ${name}_${kernels} COMMAND ${name})
    set_tests_properties(${name}_${kernels} PROPERTIES ENVIRONMENT PAUCA_KERNELS=${kernels})
  endforeach()
endforeach()
