#include "server/routes.h"

#include <spdlog/spdlog.h>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>
#include <ranges>

#include "io/quoting.h"
#include "io/suggestions.h"
#include "server/files.h"

namespace espalier::server {
namespace {

constexpr const char* page_policy =
    "Content-Security-Policy: default-src 'none'; connect-src 'self'; img-src data:; "
    "script-src 'unsafe-inline'; style-src 'unsafe-inline'\r\n";

/// A route whose answer is what `make` returns.
auto answer_with(auto make) {
  return [make = std::move(make)](HttpRequest&& request, const Respond& respond) {
    respond(make(std::move(request.body)));
  };
}

auto always(const HttpResponse& response) {
  return answer_with([response](const std::string& /*body*/) { return response; });
}

}  // namespace

Routes::Routes(std::function<Engine()> load, const Batcher::Sizes& sizes)
    : load_(std::move(load)),
      queue_(sizes.queue),
      batcher_(sizes),
      service_(load_service()),
      routes_(all_routes()) {
  // At least two, so that one large body does not hold up the rest.
  while (std::ssize(threads_) < std::max(2, sizes.threads)) {
    threads_.emplace_back([this](const std::stop_token& stop) {
      const std::stop_callback end(stop, [this] { slow_tasks_.stop(); });
      const auto keep_running = boost::asio::make_work_guard(slow_tasks_);
      slow_tasks_.run();
    });
  }
}

std::shared_ptr<const Service> Routes::load_service() {
  return std::make_shared<Service>(load_(), batcher_, queue_, metrics_);
}

void Routes::reload() try {
  service_ = load_service();
  metrics_.count_reload(/*succeeded=*/true);
  spdlog::info("loaded the model again");
} catch (const std::exception& error) {
  metrics_.count_reload(/*succeeded=*/false);
  spdlog::error("the old model stays, because the new one cannot be loaded: {}", error.what());
}

std::map<std::string, Routes::Route> Routes::all_routes() {
  const auto parse = [this](HttpRequest request, const Respond& respond) {
    service_.load()->parse(std::move(request), respond);
  };
  const auto validate = [this](std::string body) {
    return service_.load()->validate(std::move(body));
  };
  const auto ontology = [this](const std::string& /*body*/) { return service_.load()->ontology(); };
  const auto metrics = [this](const std::string& /*body*/) {
    return HttpResponse{200, metrics_.print(batcher_.waiting()), "text/plain; version=0.0.4"};
  };
  return {
      {"/v1/parse", {"POST", parse, 16 << 10}},
      {"/v1/validate", {"POST", answer_with(validate), 0}},
      {"/v1/ontology", {"GET", answer_with(ontology), 0}},
      {"/healthz", {"GET", always({200, "ok\n", "text/plain"})}},
      {"/metrics", {"GET", answer_with(metrics)}},
      {"/openapi.json", {"GET", always({200, std::string(openapi)})}},
      {"/", {"GET", always({200, std::string(page), "text/html; charset=utf-8", page_policy})}},
  };
}

HttpResponse Routes::explain_no_route(const std::string& path) const {
  if (const auto known = routes_.find(path); known != routes_.end()) {
    const std::string& method = known->second.method;
    HttpResponse response = refusal(405, "wrong_method", fmt::format("{} takes {}", path, method));
    response.headers = fmt::format("Allow: {}\r\n", method);
    return response;
  }
  const auto paths = std::views::keys(routes_);
  return refusal(404, "unknown_route",
                 fmt::format("there is no route {}{}", quote(path),
                             suggestion(path, {paths.begin(), paths.end()})));
}

void Routes::handle(HttpRequest request, const Respond& respond) {
  const auto found = routes_.find(request.path);
  if (found == routes_.end() ||
      found->second.method != (request.method == "HEAD" ? "GET" : request.method)) {
    respond(explain_no_route(request.path));
    return;
  }
  const bool slow = request.body.size() >= found->second.slow_from_bytes;
  Respond timed = [this, found, respond, began = Clock::now()](HttpResponse response) {
    if (found->second.method == "POST") {
      metrics_.time_request(found->first, Clock::now() - began);
    }
    respond(std::move(response));
  };
  auto task = [found, taken = std::move(request), reply = std::move(timed)]() mutable {
    try {
      if (!taken.abandoned.stop_requested()) {
        found->second.answer(std::move(taken), reply);
      }
    } catch (...) {
      reply(internal_error(std::current_exception()));
    }
  };
  if (slow) {
    boost::asio::post(slow_tasks_, std::move(task));
  } else {
    task();
  }
}

void Routes::count_answer(const std::string& path, int status) {
  metrics_.count_response(routes_.contains(path) ? path : "other", status);
}

}  // namespace espalier::server
