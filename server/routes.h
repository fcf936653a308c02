#pragma once

#include <boost/asio/io_context.hpp>
#include <map>

#include "server/service.h"

namespace espalier::server {

/// Every path that the server answers.
class Routes final : public Handler {
 public:
  /// `load` is called now, and at each reload. This starts all the threads that serving needs.
  Routes(std::function<Engine()> load, const Batcher::Sizes& sizes);

  /// From any thread: loads the model again, for the requests that arrive from then on. If that
  /// fails it logs why, and the old model stays.
  void reload();

  void handle(HttpRequest request, const Respond& respond) override;
  void count_answer(const std::string& path, int status) override;
  void count_abandoned() override { metrics_.count_abandoned(); }
  void count_connections(std::size_t open) override { metrics_.count_connections(open); }

 private:
  using Answer = std::function<void(HttpRequest, const Respond&)>;

  struct Route {
    std::string method;
    Answer answer;
    /// From this size of body on, it takes too long for the thread that serves the connections.
    std::size_t slow_from_bytes = std::string::npos;
  };

  std::map<std::string, Route> all_routes();
  std::shared_ptr<const Service> load_service();
  HttpResponse explain_no_route(const std::string& path) const;

  std::function<Engine()> load_;
  std::size_t queue_;
  Metrics metrics_;
  Batcher batcher_;
  std::atomic<std::shared_ptr<const Service>> service_;
  std::map<std::string, Route> routes_;
  /// What the slow routes have to do, and their threads. Those are last, so that they end first.
  boost::asio::io_context slow_tasks_;
  std::vector<std::jthread> threads_;
};

}  // namespace espalier::server
