find_package(Threads REQUIRED)
find_package(OpenMP COMPONENTS C)
if(NOT OpenMP_C_FOUND)
  message(WARNING "No OpenMP: pauca will not see OMP_NUM_THREADS or threadpoolctl")
endif()

set(objects "")
function(pauca_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PRIVATE . ../include)
  target_compile_options(${name} PRIVATE -fno-math-errno)
  set(objects ${objects} $<TARGET_OBJECTS:${name}> PARENT_SCOPE)
endfunction()

pauca_objects(pauca_common
  core/context.c core/memory.c core/ranking.c core/threads.c
  kernel/dispatch.c
  matrix/cholesky.c matrix/column_cache.c matrix/compressed.c matrix/dense.c matrix/dense_subset.c
  matrix/design.c matrix/gram.c matrix/gram_parent.c matrix/operator.c matrix/shadow.c matrix/source.c matrix/sparse.c
  matrix/sparse_subset.c
  lasso/active_set.c lasso/certificate.c lasso/cv.c lasso/descent.c lasso/engine.c lasso/face.c
  lasso/fit.c lasso/folds.c lasso/held_out.c lasso/irls.c lasso/model.c lasso/options.c lasso/path.c
  lasso/planner.c lasso/problem.c lasso/restricted.c lasso/selection.c lasso/solution.c
  lasso/residuals.c lasso/sweep.c lasso/verify.c lasso/working_set.c
  pursuit/atoms.c pursuit/bpdn.c pursuit/coder.c pursuit/codes.c pursuit/encode.c
  pursuit/homotopy.c pursuit/lars_solver.c pursuit/omp.c pursuit/path.c pursuit/realtime.c
  pursuit/soundness.c pursuit/steps.c pursuit/tracker.c)
if(OpenMP_C_FOUND)
  target_link_libraries(pauca_common PRIVATE OpenMP::OpenMP_C)
endif()

# The same kernel sources, once for each instruction set. dispatch.c picks one at run time.
macro(pauca_kernels isa)
  pauca_objects(pauca_${isa} kernel/columns.c kernel/products.c kernel/quantised.c
    kernel/searches.c)
  target_compile_definitions(pauca_${isa} PRIVATE ISA=${isa})
  target_compile_options(pauca_${isa} PRIVATE -ffp-contract=fast ${ARGN})
  string(TOUPPER ${isa} upper)
  target_compile_definitions(pauca_common PRIVATE PAUCA_HAS_${upper})
endmacro()

pauca_kernels(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64|AMD64)$")
  pauca_kernels(avx2 -mavx2 -mfma)
  pauca_kernels(avx512 -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni -mfma)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  pauca_kernels(neon -DPAUCA_NEON)
endif()

add_library(pauca SHARED ${objects})
add_library(pauca_static STATIC ${objects})
set_target_properties(pauca PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
# Helper threads outlive a call by a moment, so their code must outlive dlclose.
target_link_options(pauca PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:-z,nodelete>)
set_target_properties(pauca_static PROPERTIES OUTPUT_NAME pauca)
foreach(library pauca pauca_static)
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${library} PRIVATE m Threads::Threads)
  if(OpenMP_C_FOUND)
    target_link_libraries(${library} PRIVATE OpenMP::OpenMP_C)
  endif()
endforeach()
