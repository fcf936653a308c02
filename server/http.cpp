#include "server/http.h"

#include <spdlog/spdlog.h>

#include "io/json.h"

namespace espalier::server {

HttpResponse refusal(int status, const std::string& code, const std::string& cause) {
  return {status, print_json({{"code", code}, {"error", cause}}) + '\n'};
}

HttpResponse too_busy(const std::string& cause) {
  HttpResponse response = refusal(429, "queue_full", cause + "; try again");
  response.headers = "Retry-After: 1\r\n";
  return response;
}

HttpResponse internal_error(const std::exception_ptr& thrown) {
  std::string cause;
  try {
    std::rethrow_exception(thrown);
  } catch (const std::bad_alloc&) {
    cause = "there is not enough memory";
  } catch (const std::exception& error) {
    cause = error.what();
  } catch (...) {
    cause = "something threw what is not a std::exception";
  }
  spdlog::error("a request failed: {}", cause);
  return refusal(500, "internal_error", cause);
}

}  // namespace espalier::server
