#pragma once

#include <chrono>
#include <optional>

namespace espalier::server {

using Seconds = std::chrono::duration<double>;

/// How long the server waits. Each is checked ten times a second.
struct Timeouts {
  /// For the whole of a request to arrive, and for a client to take more of its answer.
  Seconds transfer{30};
  /// For the answer to a request that has arrived. By default there is no limit.
  std::optional<Seconds> deadline = std::nullopt;

  /// For the next request. Load balancers wait 60 s, and they should be the ones to close.
  static constexpr Seconds idle{75};
  /// Once the server is stopping, these take the place of `transfer` and `idle`.
  static constexpr Seconds last_transfer{5};
  static constexpr Seconds last_idle{0.5};
};

}  // namespace espalier::server
