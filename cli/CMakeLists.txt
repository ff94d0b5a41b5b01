enable_language(CXX) # for base/number_text.cpp alone

add_executable(pauca_cli
  main.c
  dataset.c
  labels.c
  library.c
  model.c
  namesakes.c
  settings.c
  base/json.c
  base/memory.c
  base/messages.c
  base/number_text.cpp
  base/options.c
  base/output.c
  base/text.c
  base/text_index.c
  classify/arguments.c
  classify/command.c
  classify/print.c
  classify/samples.c
  deconvolve/arguments.c
  deconvolve/command.c
  deconvolve/inputs.c
  deconvolve/print.c
  deconvolve/shape.c
  encode/arguments.c
  encode/columns.c
  encode/command.c
  encode/print.c
  lasso/arguments.c
  lasso/command.c
  lasso/print_json.c
  lasso/print_table.c
  pursuit/bpdn.c
  pursuit/path_arguments.c
  pursuit/path_command.c
  pursuit/path_print.c
  pursuit/stopping.c
  pursuit/summary.c
  read/cells.c
  read/chunks.c
  read/faults.c
  read/gaps.c
  read/header.c
  read/layout.c
  read/records.c
  read/row.c
  read/sample.c
  read/separator.c
  read/source.c
  read/table.c)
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
