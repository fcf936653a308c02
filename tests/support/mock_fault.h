#pragma once

#include <cstdlib>
#include <string_view>

/// Whether the variable MOCK_FAULT asks the mock encoders to break their contract in this way.
inline bool fault_is(std::string_view name) {
  const char* fault = std::getenv("MOCK_FAULT");
  return fault != nullptr && fault == name;
}
