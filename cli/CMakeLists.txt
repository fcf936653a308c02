add_executable(espalier_cli)
espalier_add_sources(espalier_cli
  convert.cpp eval.cpp eval_html.cpp eval_json.cpp eval_text.cpp flags.cpp
  info.cpp main.cpp ontology.cpp parse.cpp plugins.cpp report.cpp resolve.cpp serve.cpp
  train.cpp tree.cpp validate.cpp)
set_target_properties(espalier_cli PROPERTIES OUTPUT_NAME espalier)
target_include_directories(espalier_cli PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(espalier_cli PRIVATE ESPALIER_VERSION="${PROJECT_VERSION}")
target_link_libraries(espalier_cli PRIVATE
  espalier espalier_server CLI11::CLI11 indicators::indicators nlohmann_json::nlohmann_json
  spdlog::spdlog)
add_dependencies(runtime espalier_cli)
