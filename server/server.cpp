#include "server/server.h"

#include <fmt/format.h>
#include <httplib.h>
#include <spdlog/spdlog.h>
#include <ranges>

#include "io/limits.h"
#include "io/quoting.h"
#include "io/suggestions.h"
#include "server/page.h"
#include "server/service.h"

namespace espalier::server {
namespace {

using HttpRequest = httplib::Request;
using httplib::Response;

void send(const Answer& answer, Response& response) {
  response.status = answer.status;
  response.set_content(answer.json + '\n', "application/json");
  if (answer.status == httplib::TooManyRequests_429) {
    response.set_header("Retry-After", "1");
  }
}

void send_page(const HttpRequest& /*request*/, Response& response) {
  response.set_content(std::string(page), "text/html; charset=utf-8");
  response.set_header("Content-Security-Policy",
                      "default-src 'none'; connect-src 'self'; img-src data:; "
                      "script-src 'unsafe-inline'; style-src 'unsafe-inline'");
}

void send_failure(const HttpRequest& request, Response& response,
                  const std::exception_ptr& thrown) {
  std::string cause = "something threw what is not a std::exception";
  try {
    std::rethrow_exception(thrown);
  } catch (const std::exception& error) {
    cause = error.what();
  } catch (...) {  // NOLINT(bugprone-empty-catch)
  }
  spdlog::error("{}: {}", request.path, cause);
  send(refusal(httplib::InternalServerError_500, "internal_error", cause), response);
}

}  // namespace

class Server::Routes {
 public:
  Routes(const Parser& parser, const Batcher::Sizes& sizes) : service_(parser, sizes, metrics_) {
    post("/v1/parse", [this](std::string body) { return service_.parse(std::move(body)); });
    post("/v1/validate", [this](std::string body) { return service_.validate(std::move(body)); });
    get("/v1/ontology", [this](const HttpRequest& /*request*/, Response& response) {
      send(service_.ontology(), response);
    });
    get("/healthz", [](const HttpRequest& /*request*/, Response& response) {
      response.set_content("ok\n", "text/plain");
    });
    get("/metrics", [this](const HttpRequest& /*request*/, Response& response) {
      response.set_content(metrics_.print(service_.waiting()), "text/plain; version=0.0.4");
    });
    get("/", send_page);

    http.set_exception_handler(send_failure);
    http.set_error_handler([this](const HttpRequest& request, Response& response) {
      if (response.body.empty()) {
        send(explain(request, response), response);
      }
    });
    http.set_post_routing_handler(std::bind_front(&Routes::finish, this));
  }

  httplib::Server http;
  std::atomic<bool> draining = false;

 private:
  void get(const std::string& path, httplib::Server::Handler handler) {
    methods_[path] = "GET";
    http.Get(path, std::move(handler));
  }

  /// The body is read here so that its type, which `curl -d` gives as a form's, does not matter.
  void post(const std::string& path, const std::function<Answer(std::string)>& answer) {
    methods_[path] = "POST";
    http.Post(path, [=, this](const HttpRequest& request, Response& response,
                              const httplib::ContentReader& read) {
      std::string body;
      const auto append = [&](const char* bytes, std::size_t size) {
        body.append(bytes, size);
        return true;
      };
      if (request.is_multipart_form_data()) {
        response.status = httplib::UnsupportedMediaType_415;
      } else if (read(append)) {
        const auto began = std::chrono::steady_clock::now();
        send(answer(std::move(body)), response);
        metrics_.time_request(path, std::chrono::steady_clock::now() - began);
      }
    });
  }

  /// Why a request never came to the service.
  Answer explain(const HttpRequest& request, Response& response) const {
    const int status = response.status;
    if (status == httplib::PayloadTooLarge_413) {
      return refusal(status, "body_too_large",
                     fmt::format("the body is past the limit of {} bytes", Limits::body_bytes));
    }
    if (status == httplib::UnsupportedMediaType_415) {
      return refusal(status, "invalid_request", "the body must be JSON, not packed or a form");
    }
    if (status != httplib::NotFound_404) {
      return refusal(status, "invalid_request", httplib::status_message(status));
    }
    if (const auto known = methods_.find(request.path); known != methods_.end()) {
      response.set_header("Allow", known->second);
      return refusal(httplib::MethodNotAllowed_405, "wrong_method",
                     fmt::format("{} takes {}", known->first, known->second));
    }
    const auto paths = std::views::keys(methods_);
    return refusal(status, "unknown_route",
                   fmt::format("there is no route {}{}", quote(request.path),
                               suggestion(request.path, {paths.begin(), paths.end()})));
  }

  void finish(const HttpRequest& request, Response& response) {
    metrics_.count_response(methods_.contains(request.path) ? request.path : "other",
                            response.status);
    if (draining && response.headers.erase("Keep-Alive") > 0) {
      response.set_header("Connection", "close");
    }
  }

  Metrics metrics_;
  Service service_;
  /// Of each path.
  std::map<std::string, std::string> methods_;
};

Server::Server(const Parser& parser, const Batcher::Sizes& sizes)
    : routes_(std::make_unique<Routes>(parser, sizes)) {
  httplib::Server& http = routes_->http;
  // An open connection holds a thread.
  http.new_task_queue = [] { return new httplib::ThreadPool(Limits::connections); };
  http.set_payload_max_length(Limits::body_bytes);
  http.set_tcp_nodelay(true);
}

Server::~Server() = default;

std::string Server::listen(const std::string& host, int port) {
  httplib::Server& http = routes_->http;
  bool resolved = false;
  // In place of SO_REUSEPORT, with which a second server would take half the requests in silence.
  http.set_socket_options([&resolved](int socket) {
    resolved = true;
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  const std::string name = host.find(':') == std::string::npos ? host : '[' + host + ']';
  const int bound =
      port == 0 ? http.bind_to_any_port(host) : (http.bind_to_port(host, port) ? port : -1);
  const std::error_code cause(errno, std::generic_category());
  http.set_socket_options(nullptr);
  if (bound < 0) {
    throw Error(fmt::format("cannot listen on {}:{}: {}", name, port,
                            resolved ? cause.message() : "there is no such host"));
  }
  return fmt::format("http://{}:{}", name, bound);
}

void Server::run() {
  if (!routes_->http.listen_after_bind()) {
    throw Error("cannot take connections any more");
  }
}

void Server::drain() {
  routes_->draining = true;
  routes_->http.wait_until_ready();
  routes_->http.stop();
}

}  // namespace espalier::server
