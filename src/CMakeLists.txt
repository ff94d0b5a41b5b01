find_package(Threads REQUIRED)
find_package(OpenMP COMPONENTS C)
if(NOT OpenMP_C_FOUND)
  message(WARNING "No OpenMP: pauca will not see OMP_NUM_THREADS or threadpoolctl")
endif()

set(objects "")
function(pauca_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PRIVATE . ../include)
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:C>:-fno-math-errno>)
  set(objects ${objects} $<TARGET_OBJECTS:${name}> PARENT_SCOPE)
endfunction()

pauca_objects(pauca_common
  core/context.c core/memory.c core/ranking.c core/threads.c
  kernel/dispatch.c
  backend/backend.c backend/host.c backend/host_fft.c backend/host_grid.c
  matrix/augmented.c matrix/cholesky.c matrix/column_cache.c matrix/compressed.c
  matrix/convolution.c matrix/convolution_arguments.c matrix/convolve.c matrix/dense.c
  matrix/dense_subset.c matrix/design.c matrix/design_map.c matrix/design_passes.c
  matrix/design_products.c matrix/filter_bank.c matrix/gram.c matrix/gram_parent.c
  matrix/operator.c matrix/resident.c matrix/shadow.c matrix/source.c matrix/sparse.c
  matrix/sparse_subset.c
  lasso/active_set.c lasso/certificate.c lasso/cv.c lasso/descent.c lasso/engine.c lasso/face.c
  lasso/fit.c lasso/folds.c lasso/held_out.c lasso/irls.c lasso/judge.c lasso/model.c
  lasso/options.c lasso/path.c lasso/planner.c lasso/problem.c lasso/residuals.c
  lasso/restricted.c lasso/selection.c lasso/solution.c lasso/solvers.c lasso/sweep.c
  lasso/verify.c lasso/working_set.c
  splitting/admm.c splitting/classify.c splitting/convolutional.c splitting/factor.c
  splitting/fista.c splitting/lasso_solver.c splitting/metric.c splitting/split.c
  splitting/tiles.c
  pursuit/atoms.c pursuit/bpdn.c pursuit/coder.c pursuit/codes.c pursuit/encode.c
  pursuit/homotopy.c pursuit/lars_solver.c pursuit/omp.c pursuit/path.c pursuit/realtime.c
  pursuit/soundness.c pursuit/steps.c pursuit/tracker.c)
if(OpenMP_C_FOUND)
  target_link_libraries(pauca_common PRIVATE OpenMP::OpenMP_C)
endif()

set(outside_libraries "")
if(PAUCA_FFTW)
  find_path(FFTW_INCLUDE_DIR fftw3.h)
  find_library(FFTW_LIBRARY fftw3)
  find_library(FFTW_THREADS_LIBRARY fftw3_threads)
  if(FFTW_INCLUDE_DIR AND FFTW_LIBRARY AND FFTW_THREADS_LIBRARY)
    target_compile_definitions(pauca_common PRIVATE PAUCA_HAS_FFTW)
    target_include_directories(pauca_common SYSTEM PRIVATE ${FFTW_INCLUDE_DIR})
    list(APPEND outside_libraries ${FFTW_THREADS_LIBRARY} ${FFTW_LIBRARY})
  else()
    message(WARNING "No FFTW: the FFT solvers and large filters will need pauca_context_set_fft")
  endif()
endif()

if(PAUCA_CUDA)
  find_package(CUDAToolkit 12 REQUIRED)
  pauca_objects(pauca_cuda cuda/device.cu cuda/libraries.cu cuda/map.cu cuda/stencils.cu)
  list(APPEND outside_libraries ${CUDA_cublas_LIBRARY} ${CUDA_cufft_LIBRARY} ${CUDA_cudart_LIBRARY})
else()
  target_sources(pauca_common PRIVATE backend/no_cuda.c)
endif()
set(outside_libraries ${outside_libraries} PARENT_SCOPE)

# The same kernel sources, once for each instruction set. dispatch.c picks one at run time.
macro(pauca_kernels isa)
  pauca_objects(pauca_${isa} kernel/columns.c kernel/map.c kernel/products.c
    kernel/quantised.c kernel/searches.c kernel/stencils.c)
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
  target_link_libraries(${library} PRIVATE ${outside_libraries} m Threads::Threads)
  if(OpenMP_C_FOUND)
    target_link_libraries(${library} PRIVATE OpenMP::OpenMP_C)
  endif()
endforeach()
