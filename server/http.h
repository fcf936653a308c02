#pragma once

#include <chrono>
#include <exception>
#include <functional>
#include <stop_token>
#include <string>

// What the connections, which know HTTP, and the routes, which know Espalier, say to each other.
namespace espalier::server {

using Clock = std::chrono::steady_clock;

struct HttpRequest {
  std::string method;
  /// Without its query.
  std::string path;
  std::string body = {};
  /// A stop is requested once nobody waits for the answer any more.
  std::stop_token abandoned = {};
};

struct HttpResponse {
  int status = 200;
  std::string body;
  const char* content_type = "application/json";
  /// Any further headers, each with its line ending.
  std::string headers = {};
};

/// Sends the answer to one request. Any thread may call it, once.
using Respond = std::function<void(HttpResponse)>;

/// The answer to a request that is refused whole. `code` is stable.
HttpResponse refusal(int status, const std::string& code, const std::string& cause);

/// The refusal of a request that may succeed a little later.
HttpResponse too_busy(const std::string& cause);

/// The refusal for an exception that nothing expected, which is also logged.
HttpResponse internal_error(const std::exception_ptr& thrown);

/// Answers requests. It is called on the one thread that serves all connections, so it must not
/// take long.
class Handler {
 public:
  virtual ~Handler() = default;

  virtual void handle(HttpRequest request, const Respond& respond) = 0;

  /// Called before any answer is sent, also one that `handle` had no part in.
  virtual void count_answer(const std::string& path, int status) = 0;
  virtual void count_abandoned() = 0;
  virtual void count_connections(std::size_t open) = 0;
};

}  // namespace espalier::server
