# `cpack`, in the build folder, makes a .deb of everything that is installed.

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The pauca developers")
set(CPACK_PACKAGE_DESCRIPTION
  "The Lasso, matching pursuit, sparse coding and sparse PCA, FDA and CCA, with
certificates of optimality. This package has the command line, and the C
library with its header.")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The program opens libmatio when it needs it, so dpkg-shlibdeps cannot see that it does.
string(REPLACE ".so." "" CPACK_DEBIAN_PACKAGE_DEPENDS "${PAUCA_MATIO_SONAME}")

include(CPack)
