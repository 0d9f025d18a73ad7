find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_library(orrery_cli STATIC cli/command.cpp)
target_link_libraries(orrery_cli PUBLIC orrery_sim nlohmann_json::nlohmann_json PRIVATE CLI11::CLI11)

orrery_sources(commands commands)
if(NOT ORRERY_WINDOW)
  list(FILTER commands EXCLUDE REGEX "/render_[^/]*$")
endif()
add_executable(orrery main.cpp ${commands})
target_link_libraries(orrery PRIVATE orrery_cli $<TARGET_NAME_IF_EXISTS:orrery_render>)
target_compile_definitions(orrery PRIVATE ORRERY_WINDOW=$<BOOL:${ORRERY_WINDOW}>)
