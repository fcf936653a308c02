#pragma once

#include <filesystem>
#include <string>

namespace espalier::test {

/// A temporary folder that goes with its owner.
class Folder {
 public:
  Folder();
  ~Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ / name; }

  /// Returns the new file's path.
  std::string write(const std::string& name, const std::string& bytes) const;

 private:
  std::filesystem::path path_;
};

/// A file of the checkout.
std::string source_file(const std::string& name);

/// The library built from mock_encoder.cpp.
std::string mock_encoder();

/// The one built from mock_native_encoder.cpp. Its name does not pair it with the other.
std::string mock_native_encoder();

}  // namespace espalier::test
