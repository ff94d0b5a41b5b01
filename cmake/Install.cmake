# Installs the header, both libraries, pauca.pc, the CMake package, the manual and the man page.
# The result can be moved.

include(CMakePackageConfigHelpers)

# What the static library needs, by name: its user must link the OpenMP runtime that it was
# compiled for, which is not always the one that find_package(OpenMP) would give them.
find_package(Threads REQUIRED)
find_package(OpenMP QUIET COMPONENTS C)
set(static_needs ${outside_libraries} -lm ${CMAKE_THREAD_LIBS_INIT})
foreach(name IN LISTS OpenMP_C_LIB_NAMES)
  cmake_path(GET OpenMP_${name}_LIBRARY PARENT_PATH folder)
  if(NOT folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
    list(APPEND static_needs -L${folder})
  endif()
  list(APPEND static_needs -l${name})
endforeach()
get_target_property(build_needs pauca_static INTERFACE_LINK_LIBRARIES)
set_target_properties(pauca_static PROPERTIES INTERFACE_LINK_LIBRARIES
  "$<BUILD_INTERFACE:${build_needs}>;$<INSTALL_INTERFACE:${static_needs}>")

install(FILES include/pauca.h include/pauca_mpi.h TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(TARGETS pauca pauca_static EXPORT pauca INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/pauca)
install(EXPORT pauca NAMESPACE pauca:: FILE paucaConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(paucaConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/paucaConfigVersion.cmake DESTINATION ${package_folder})

list(JOIN static_needs " " pc_static_needs)
file(RELATIVE_PATH pc_includedir
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/pauca.pc.in pauca.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/pauca.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(DIRECTORY docs/ TYPE DOC)

# The program writes its own man page, so one that cannot run here gets none.
if(PAUCA_CLI AND NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT pauca.1
    COMMAND pauca_cli --man > pauca.1
    DEPENDS pauca_cli
    COMMENT "Writing the man page")
  add_custom_target(man_page ALL DEPENDS pauca.1)
  install(FILES ${PROJECT_BINARY_DIR}/pauca.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

include(cmake/Package.cmake)
