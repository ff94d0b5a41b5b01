find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.SABIModule)

file(GLOB sources CONFIGURE_DEPENDS native/*.c)
python_add_library(_native MODULE USE_SABI 3.11 WITH_SOABI ${sources})
target_link_libraries(_native PRIVATE pauca_static)

# Keep the library's symbols inside the module, so that another libpauca in the process cannot
# take their place.
target_link_options(_native PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)

# CUDA's libraries seldom lie where the loader looks.
set_target_properties(_native PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS _native LIBRARY DESTINATION pauca COMPONENT python)
