find_package(fmt REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(hwy REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)

orrery_sources(sources .)
# Highway compiles each of these several times over, so they stay apart.
file(GLOB vectorised cpu/kernels.cpp cpu/tree_walk.cpp)
orrery_sources(hot_loops cpu engine)
list(APPEND hot_loops "${CMAKE_CURRENT_SOURCE_DIR}/state.cpp")
list(REMOVE_ITEM sources ${hot_loops})
list(REMOVE_ITEM hot_loops ${vectorised})
orrery_join(sources)
orrery_join(hot_loops)
orrery_optimise(${hot_loops} ${vectorised})
add_library(orrery_sim STATIC ${sources} ${hot_loops} ${vectorised})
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

# Each Highway target is one more compilation of the kernels, and these would gain nothing.
target_compile_definitions(orrery_sim PRIVATE "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL)")

file(GLOB_RECURSE assets CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/assets/*.toml")
orrery_embed(orrery_sim embedded_assets "${PROJECT_SOURCE_DIR}/assets" ${assets})
