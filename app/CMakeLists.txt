find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_library(orrery_cli STATIC cli/command.cpp cli/reference.cpp)
target_link_libraries(orrery_cli PUBLIC orrery_sim nlohmann_json::nlohmann_json PRIVATE CLI11::CLI11)

orrery_sources(commands commands)
if(NOT ORRERY_WINDOW)
  list(FILTER commands EXCLUDE REGEX "/(view|render)_[^/]*$")
endif()
orrery_join(commands)
add_executable(orrery main.cpp ${commands})
target_link_libraries(orrery PRIVATE orrery_cli $<TARGET_NAME_IF_EXISTS:orrery_render>)
target_compile_definitions(orrery PRIVATE ORRERY_WINDOW=$<BOOL:${ORRERY_WINDOW}>)

if(ORRERY_WINDOW)
  find_package(glfw3 3.3 REQUIRED)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(imgui REQUIRED IMPORTED_TARGET imgui)

  orrery_sources(window window)
  orrery_join(window)
  add_library(orrery_window STATIC ${window})
  # GCC takes the alternatives that a moved std::variant does not hold for uninitialised.
  target_compile_options(orrery_window PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
  target_compile_definitions(orrery_window PRIVATE GLFW_INCLUDE_NONE)
  target_link_libraries(orrery_window
    PUBLIC orrery_render PRIVATE PkgConfig::imgui glfw nlohmann_json::nlohmann_json)
  target_link_libraries(orrery PRIVATE orrery_window)
endif()
