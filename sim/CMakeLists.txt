find_package(fmt REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(hwy REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)

orrery_sources(sources .)
add_library(orrery_sim STATIC ${sources})
add_custom_target(check_layers COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}"
  -P "${PROJECT_SOURCE_DIR}/cmake/CheckLayers.cmake")
add_dependencies(orrery_sim check_layers)
target_include_directories(orrery_sim PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(orrery_sim
  PUBLIC fmt::fmt Threads::Threads OpenMP::OpenMP_CXX
  PRIVATE HDF5::HDF5 hwy::hwy tomlplusplus::tomlplusplus)
if(ORRERY_CUDA)
  target_link_libraries(orrery_sim PRIVATE CUDA::cudart_static)
endif()

orrery_sources(live live)
set_source_files_properties(${live} PROPERTIES UNITY_GROUP live)
set_target_properties(orrery_sim PROPERTIES UNITY_BUILD ${ORRERY_UNITY} UNITY_BUILD_MODE GROUP)

orrery_sources(hot_loops cpu)
orrery_optimise(${hot_loops} engine/layout.cpp engine/stepper.cpp state.cpp)
# Each Highway target is one more compilation of the kernels, and these would gain nothing.
target_compile_definitions(orrery_sim PRIVATE "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL)")

file(GLOB_RECURSE assets CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/assets/*.toml")
orrery_embed(orrery_sim embedded_assets "${PROJECT_SOURCE_DIR}/assets" ${assets})
