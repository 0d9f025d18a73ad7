find_package(fmt REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)
# Its CMake target has another name in each major version.
find_path(UTF8CPP_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp REQUIRED)

# So that a shared library, such as a language binding, can link them. Nothing is interposed, so
# calls within a file are still inlined.
if(NOT EMSCRIPTEN)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>)
endif()

add_custom_target(check_layers COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}"
  -P "${PROJECT_SOURCE_DIR}/cmake/CheckLayers.cmake")

# The engine: physics, devices, forces, integrators and events. It knows no file format.
orrery_sources(sources
  base physics devices model particles forces integrators events engine ensembles ranks cpu cuda
  analysis)
orrery_cuda_unity(sources cuda_parts cuda/arrays.cu cuda/device.cu cuda/direct.cu
  cuda/nccl_links.cu cuda/ordered_kernel.cu cuda/potential_kernel.cu cuda/sort.cu cuda/survey.cu
  cuda/textbook_kernels.cu cuda/tree.cu cuda/vertices.cu)
orrery_cuda_unity(sources cuda_boxes cuda/box.cu cuda/fourier.cu cuda/measures.cu cuda/mesh.cu)
orrery_cuda_unity(sources cuda_systems cuda/system_threads.cu cuda/trial_threads.cu)
orrery_cuda_unity(sources cuda_clusters cuda/far_sums.cu cuda/neighbour_steps.cu cuda/block_steps.cu)
if(EMSCRIPTEN)
  list(FILTER sources EXCLUDE REGEX "/(engine_without_cuda|trial_lanes|trials)\\.cpp$")
  orrery_sources(webgpu webgpu)
  list(APPEND sources ${webgpu})
endif()
add_library(orrery_engine STATIC ${sources})
orrery_unity(orrery_engine)
orrery_sources(sources base physics devices events analysis)
set_property(SOURCE ${sources} PROPERTY UNITY_GROUP sim_model)
orrery_precompile(orrery_engine)
orrery_optimise(orrery_engine)
# Highway compiles these several times over, or they are long by themselves, so they stay apart.
set_property(SOURCE cpu/kernels.cpp cpu/tree_walk.cpp cpu/planet_lanes.cpp cpu/planetary.cpp
  cpu/system_lanes.cpp cpu/ensemble.cpp cpu/block_steps.cpp cpu/tracer_lanes.cpp cpu/forces.cpp
  cpu/trial_lanes.cpp cpu/box.cpp cpu/relaxed_fma_browser.cpp
  PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
if(ORRERY_SANITIZE MATCHES address)
  # These keep the vectors of the hot loops in memory, which takes minutes to compile.
  target_compile_options(orrery_engine PRIVATE
    $<$<COMPILE_LANGUAGE:CXX>:-fno-sanitize-address-use-after-scope>
    "$<$<COMPILE_LANGUAGE:CXX>:-fno-sanitize=null,alignment,object-size,pointer-overflow,vptr>")
endif()
add_dependencies(orrery_engine check_layers)
target_include_directories(orrery_engine PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(orrery_engine
  PUBLIC fmt::fmt Threads::Threads OpenMP::OpenMP_CXX PRIVATE hwy::hwy ${CMAKE_DL_LIBS})
if(ORRERY_CUDA)
  target_link_libraries(orrery_engine PRIVATE CUDA::cudart_static)
endif()
if(EMSCRIPTEN)
  target_sources(orrery_engine PRIVATE browser/threads.cpp)
  orrery_javascript(orrery_engine browser/threads.js)
  foreach(call IN ITEMS create join cond_wait cond_timedwait cond_signal cond_broadcast)
    target_link_options(orrery_engine PUBLIC LINKER:--wrap=pthread_${call})
  endforeach()
  target_link_options(orrery_engine PUBLIC LINKER:--wrap=nanosleep -sASYNCIFY)
  orrery_javascript(orrery_engine webgpu/device.js)
  orrery_embed(orrery_engine embedded_shader "${PROJECT_SOURCE_DIR}"
    "${CMAKE_CURRENT_SOURCE_DIR}/webgpu/direct_sum.wgsl")
  # See cpu/relaxed_fma.hpp.
  target_compile_options(orrery_engine PRIVATE -mrelaxed-simd)
  target_link_options(orrery_engine PUBLIC LINKER:--wrap=fma LINKER:--wrap=fmaf)
endif()
# Each Highway target is one more compilation of the kernels, and these would gain nothing.
set(unused "HWY_SSSE3|HWY_AVX3_DL")
if(NOT ORRERY_AVX512)
  string(APPEND unused |HWY_AVX3)
endif()
target_compile_definitions(orrery_engine PRIVATE $<$<NOT:$<BOOL:${ORRERY_AVX512}>>:ORRERY_WITHOUT_AVX512>)
set_property(SOURCE cpu/kernels.cpp cpu/tree_walk.cpp
  PROPERTY COMPILE_DEFINITIONS "HWY_DISABLED_TARGETS=(${unused})")
if(ORRERY_SANITIZE)
  string(APPEND unused |HWY_AVX3)  # which would take minutes
endif()
set_property(SOURCE cpu/planet_lanes.cpp cpu/system_lanes.cpp cpu/block_steps.cpp
  cpu/tracer_lanes.cpp cpu/trial_lanes.cpp cpu/box.cpp
  PROPERTY COMPILE_DEFINITIONS "HWY_DISABLED_TARGETS=(${unused}|HWY_SSE4)")

# Files and scenes.
orrery_sources(sources io scenes sweeps)
add_library(orrery_files STATIC ${sources})
orrery_unity(orrery_files)
orrery_sources(sources sweeps)
set_property(SOURCE ${sources} PROPERTY UNITY_GROUP sim_scenes)
target_link_libraries(orrery_files
  PUBLIC orrery_engine PRIVATE HDF5::HDF5 tomlplusplus::tomlplusplus)
target_include_directories(orrery_files SYSTEM PRIVATE "${UTF8CPP_INCLUDE_DIR}")
file(GLOB_RECURSE assets CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/assets/*.toml"
  "${PROJECT_SOURCE_DIR}/assets/*.csv")
orrery_embed(orrery_files embedded_assets "${PROJECT_SOURCE_DIR}/assets" ${assets})

# The work of the commands, for the command line and the Python module alike.
orrery_sources(sources fit run)
if(EMSCRIPTEN)
  list(FILTER sources EXCLUDE REGEX "/sim/(fit|run/fit|run/observe)/[^/]*$")
  list(APPEND sources fit/matrix.cpp)
endif()
add_library(orrery_run STATIC ${sources})
orrery_unity(orrery_run sim_run)
target_link_libraries(orrery_run PUBLIC orrery_files nlohmann_json::nlohmann_json)
