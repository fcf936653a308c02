#include "support/files.h"

namespace espalier::test {

std::string source_file(const std::string& name) {
  return SOURCE_FOLDER "/" + name;
}

std::string mock_encoder() {
  return MOCK_ENCODER;
}

std::string mock_native_encoder() {
  return MOCK_NATIVE_ENCODER;
}

}  // namespace espalier::test
