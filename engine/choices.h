#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "espalier/parser.h"

// What users call things, on the command line and everywhere else.
namespace espalier {

inline const std::map<std::string, Device> devices = {
    {"auto", Device::automatic}, {"cpu", Device::cpu}, {"cuda", Device::cuda}};

inline const std::map<std::string, Precision> precisions = {
    {"fp32", Precision::fp32}, {"bf16", Precision::bf16}, {"int8", Precision::int8}};

/// The file that a user means by `given`: itself, or else the bundled model of that name.
inline std::filesystem::path model_path(const std::filesystem::path& given) {
  std::error_code unusable;
  const bool is_name = !given.has_parent_path() && !is_regular_file(given, unusable);
  const std::filesystem::path bundled = Parser::bundled_model(given);
  return is_name && exists(bundled, unusable) ? bundled : given;
}

}  // namespace espalier
