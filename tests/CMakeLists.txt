find_package(doctest REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
include("${doctest_DIR}/doctest.cmake")

orrery_sources(support support)
add_library(orrery_test_support OBJECT EXCLUDE_FROM_ALL ${support})
target_link_libraries(orrery_test_support PUBLIC orrery_teaching orrery_run doctest::doctest hwy)
target_compile_definitions(orrery_test_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_compile_options(orrery_test_support PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-O0>)

add_custom_target(tests)

# add_test_program(TARGET FOLDER...)
function(add_test_program target)
  orrery_sources(sources ${ARGN})
  add_executable(${target} EXCLUDE_FROM_ALL ${sources})
  orrery_unity(${target})
  add_dependencies(tests ${target})
  target_link_libraries(${target} PRIVATE orrery_test_support)
  doctest_discover_tests(${target}
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED:" TIMEOUT 600)
endfunction()

set(folders sim app)
if(TARGET orrery_render)
  list(APPEND folders render)
endif()
add_test_program(orrery_tests ${folders})
orrery_precompile(orrery_tests)
target_link_libraries(orrery_tests PRIVATE HDF5::HDF5 $<TARGET_NAME_IF_EXISTS:orrery_render>)

add_test_program(orrery_gpu_failure_tests gpu_failure)
target_sources(orrery_gpu_failure_tests PRIVATE app/live/console.cpp)
if(ORRERY_CUDA)
  add_library(orrery_gpu_fault MODULE EXCLUDE_FROM_ALL
    gpu_failure/fault.cu preload/fault_on_request.cpp)
  target_include_directories(orrery_gpu_fault PRIVATE "${PROJECT_SOURCE_DIR}")
  target_link_libraries(orrery_gpu_fault PRIVATE CUDA::cudart_static)
  add_dependencies(tests orrery_gpu_fault)
endif()

add_library(orrery_no_locks MODULE EXCLUDE_FROM_ALL preload/no_locks.cpp)
add_dependencies(tests orrery_no_locks)

if(ORRERY_LABS)
  add_test_program(orrery_lab_tests labs)
  target_link_libraries(orrery_lab_tests PRIVATE orrery_labs)
endif()

# Not searched for: it may be installed after this has run.
set(ORRERY_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python with pytest, h5py, Matplotlib and Xlib")
file(GLOB end_to_end CONFIGURE_DEPENDS end_to_end/test_*.py)
if(NOT ORRERY_WINDOW)
  list(FILTER end_to_end EXCLUDE REGEX "/test_(window|render)[^/]*$")
endif()
if(NOT ORRERY_MPI OR NOT open_mpi_FOUND)
  list(FILTER end_to_end EXCLUDE REGEX "/test_ranks[^/]*$")
endif()
if(NOT ORRERY_LABS)
  list(FILTER end_to_end EXCLUDE REGEX "/test_lab[^/]*$")
endif()
foreach(script IN LISTS end_to_end)
  get_filename_component(name "${script}" NAME_WE)
  add_test(NAME end_to_end/${name}
    COMMAND "${ORRERY_PYTHON}" -B -m pytest -q -p no:cacheprovider "${script}")
  set_tests_properties(end_to_end/${name} PROPERTIES
    ENVIRONMENT "ORRERY=$<TARGET_FILE:orrery>" LABELS end_to_end TIMEOUT 1200)
endforeach()
