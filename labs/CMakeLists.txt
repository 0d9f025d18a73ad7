find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)

orrery_sources(host harness matmul vector sparse maxwell rayleigh_taylor roofline)
set(gpu ${host})
list(FILTER gpu INCLUDE REGEX "\\.cu$")
list(FILTER host EXCLUDE REGEX "(\\.cu|cpu\\.cpp)$")
set(harness ${host})
list(FILTER harness INCLUDE REGEX "/harness/[^/]*$")
list(REMOVE_ITEM host ${harness})
file(GLOB cpu CONFIGURE_DEPENDS */cpu.cpp)
orrery_join(harness harness.cpp)
orrery_join(host experiments.cpp)
orrery_join(cpu cpu_kernels.cpp)
orrery_join(gpu gpu_kernels.cu)

add_library(orrery_labs STATIC ${harness} ${host} ${cpu} ${gpu} harness/roof_cpu.cpp)
# cuBLAS and cuSPARSE are not linked: see harness/shared_library.hpp.
target_link_libraries(orrery_labs PUBLIC orrery_cli orrery_media PRIVATE hwy::hwy ${CMAKE_DL_LIBS})
if(ORRERY_CUDA)
  target_link_libraries(orrery_labs PRIVATE CUDA::cudart_static)
endif()

orrery_optimise(${cpu} harness/roof_cpu.cpp)
# Without this the compiler keeps every `?:` a branch, and cannot vectorise the Riemann solver.
set_property(SOURCE ${cpu} APPEND PROPERTY COMPILE_OPTIONS -fno-trapping-math)

add_executable(orrery-lab main.cpp)
target_link_libraries(orrery-lab PRIVATE orrery_labs)
