function(pauca_test name)
  add_executable(${name} ${name}.c support.c)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${name} PRIVATE pauca_static m ${ARGN})
  add_test(NAME ${name} COMMAND ${name})
endfunction()

# This one needs no cmocka, so that it can be cross-compiled and run in an emulator.
pauca_test(test_kernels)
if(CMAKE_CROSSCOMPILING)
  return()
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
foreach(name test_arguments test_cholesky test_cv test_lasso test_pursuit test_shadow)
  pauca_test(${name} PkgConfig::cmocka)
endforeach()

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  pauca_test(test_interruption PkgConfig::cmocka)
  target_link_options(test_interruption PRIVATE LINKER:--wrap=aligned_alloc,--wrap=realloc)
endif()

foreach(kernels portable avx2)
  add_test(NAME test_lasso_${kernels} COMMAND test_lasso)
  set_tests_properties(test_lasso_${kernels} PROPERTIES ENVIRONMENT PAUCA_KERNELS=${kernels})
endforeach()
