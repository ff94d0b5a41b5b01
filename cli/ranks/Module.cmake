# The program must run without MPI, and start no slower. So the code that calls MPI is a module,
# which it opens under mpirun, after MPI itself. Nothing links MPI, so no package depends on it.
find_package(MPI QUIET COMPONENTS C)
if(NOT MPI_C_FOUND OR NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  message(STATUS "No MPI: pauca lasso will not run under mpirun")
  return()
endif()

add_library(pauca_mpi MODULE ranks/module.c)
set_target_properties(pauca_mpi PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(pauca_mpi PRIVATE . ../include)
target_include_directories(pauca_mpi SYSTEM PRIVATE ${MPI_C_INCLUDE_DIRS})
install(TARGETS pauca_mpi LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/pauca)

list(GET MPI_C_LIBRARIES 0 mpi_link)
file(REAL_PATH ${mpi_link} mpi_file)
string(REGEX REPLACE "(\\.so\\.[0-9]+).*" "\\1" mpi_library ${mpi_file})
file(RELATIVE_PATH module_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/pauca)
set_property(SOURCE ranks/ranks.c PROPERTY COMPILE_DEFINITIONS
  MPI_LIBRARY="${mpi_library}" MODULE_FOLDER="${module_folder}")
add_dependencies(pauca_commands pauca_mpi)
