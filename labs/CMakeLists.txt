find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)

# One translation unit of many small files, which mostly parse the same headers. CMake's own unity
# builds take neither CUDA nor files with options of their own.
function(join_sources variable unit)
  if(NOT ORRERY_UNITY OR NOT ${variable})
    return()
  endif()
  list(TRANSFORM ${variable} REPLACE "(.+)" "#include \"\\1\"" OUTPUT_VARIABLE lines)
  list(JOIN lines "\n" text)
  file(CONFIGURE OUTPUT ${unit} CONTENT "${text}\n")
  set(${variable} "${CMAKE_CURRENT_BINARY_DIR}/${unit}" PARENT_SCOPE)
endfunction()

orrery_sources(host harness matmul vector sparse maxwell rayleigh_taylor roofline)
set(gpu ${host})
list(FILTER gpu INCLUDE REGEX "\\.cu$")
list(FILTER host EXCLUDE REGEX "(\\.cu|cpu\\.cpp)$")
set(harness ${host})
list(FILTER harness INCLUDE REGEX "/harness/[^/]*$")
list(REMOVE_ITEM host ${harness})
file(GLOB cpu CONFIGURE_DEPENDS */cpu.cpp)
join_sources(harness harness.cpp)
join_sources(host experiments.cpp)
join_sources(cpu cpu_kernels.cpp)
join_sources(gpu gpu_kernels.cu)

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
