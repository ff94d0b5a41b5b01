enable_language(CXX) # for base/number_text.cpp alone

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cpp)
add_executable(pauca_cli ${sources})
set_target_properties(pauca_cli PROPERTIES
  OUTPUT_NAME pauca
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_features(pauca_cli PRIVATE cxx_std_17)
target_compile_definitions(pauca_cli PRIVATE _GNU_SOURCE) # wcwidth and madvise
target_include_directories(pauca_cli PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(pauca_cli PRIVATE pauca_static m)

find_package(OpenMP QUIET COMPONENTS C)
if(OpenMP_C_FOUND)
  target_link_libraries(pauca_cli PRIVATE OpenMP::OpenMP_C)
endif()

install(TARGETS pauca_cli RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})
