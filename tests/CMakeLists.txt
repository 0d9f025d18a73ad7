find_package(doctest REQUIRED)
include("${doctest_DIR}/doctest.cmake")

set(folders support sim)
if(TARGET orrery_render)
  list(APPEND folders render)
endif()
orrery_sources(sources ${folders})
add_executable(orrery_tests EXCLUDE_FROM_ALL ${sources})
target_link_libraries(orrery_tests
  PRIVATE orrery_sim $<TARGET_NAME_IF_EXISTS:orrery_render> doctest::doctest hwy)
target_compile_definitions(orrery_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_compile_options(orrery_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
doctest_discover_tests(orrery_tests
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED:" TIMEOUT 600)

# The system's Python is the one that sees the distribution's h5py and pytest.
find_program(ORRERY_PYTHON python3 HINTS /usr/bin)
file(GLOB end_to_end CONFIGURE_DEPENDS end_to_end/test_*.py)
if(NOT ORRERY_WINDOW)
  list(FILTER end_to_end EXCLUDE REGEX "/test_(window|render)[^/]*$")
endif()
foreach(script IN LISTS end_to_end)
  get_filename_component(name "${script}" NAME_WE)
  add_test(NAME end_to_end/${name}
    COMMAND "${ORRERY_PYTHON}" -B -m pytest -q -p no:cacheprovider "${script}")
  set_tests_properties(end_to_end/${name} PROPERTIES
    ENVIRONMENT "ORRERY=$<TARGET_FILE:orrery>" LABELS end_to_end TIMEOUT 1200)
endforeach()
