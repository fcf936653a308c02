#pragma once

#include <gmock/gmock.h>
#include <string>

namespace espalier::test {

/// Matches a callable that throws `Kind` with each of `parts` in its message.
template <typename Kind, typename... Parts>
auto refuses(const Parts&... parts) {
  return testing::ThrowsMessage<Kind>(testing::AllOf(testing::HasSubstr(std::string(parts))...));
}

}  // namespace espalier::test
