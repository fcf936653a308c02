#include "server/connection.h"

#include <fmt/format.h>
#include <poll.h>
#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/http/status.hpp>

#include "io/limits.h"

namespace espalier::server {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;

/// An idle connection holds a small buffer, and one that is receiving a body a large one.
constexpr std::size_t first_read_bytes = 2 << 10;
constexpr std::size_t later_read_bytes = 64 << 10;

std::string header_of(const HttpResponse& response, bool keep_alive) {
  using namespace boost::beast::http;
  return fmt::format(
      "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\nConnection: {}\r\n{}\r\n",
      response.status, std::string_view(obsolete_reason(static_cast<status>(response.status))),
      response.content_type, response.body.size(), keep_alive ? "keep-alive" : "close",
      response.headers);
}

}  // namespace

void Connection::start() {
  all_.open.insert(shared_from_this());
  all_.handler.count_connections(all_.open.size());
  error_code gone;
  socket_.set_option(asio::ip::tcp::no_delay(true), gone);
  socket_.non_blocking(true, gone);
  await_request();
}

void Connection::close() {
  const std::shared_ptr<Connection> self = shared_from_this();
  if (phase_ == Phase::working) {
    exchange_->abandoned.request_stop();
    all_.handler.count_abandoned();
  }
  enter(Phase::closed);
  hold(0);
  error_code gone;
  socket_.close(gone);
  all_.open.erase(self);
  all_.handler.count_connections(all_.open.size());
}

void Connection::enter(Phase phase) {
  phase_ = phase;
  entered_ = progressed_ = Clock::now();
}

void Connection::hold(std::size_t bytes) {
  all_.held_bytes += bytes - std::exchange(held_bytes_, bytes);
}

std::optional<Clock::time_point> Connection::waiting_since() const {
  const bool busy = phase_ == Phase::working || phase_ == Phase::sending;
  return busy ? std::nullopt : std::optional(entered_);
}

bool Connection::is_overdue(Clock::time_point now) const {
  const auto& stopping = all_.stopping_since;
  if (phase_ == Phase::working) {
    return all_.timeouts.deadline && now - entered_ > *all_.timeouts.deadline;
  }
  if (phase_ == Phase::idle || phase_ == Phase::closing) {
    return now - entered_ > (stopping ? Timeouts::last_idle : Timeouts::idle);
  }
  return now - progressed_ > all_.timeouts.transfer ||
         (stopping && now - std::max(entered_, *stopping) > Timeouts::last_transfer);
}

void Connection::check(Clock::time_point now) {
  if (!is_overdue(now)) {
    check_for_client();
  } else if (phase_ == Phase::receiving) {
    refuse(refusal(408, "request_timeout", "the request took too long to arrive"));
  } else if (phase_ == Phase::working) {
    exchange_->abandoned.request_stop();
    send(refusal(504, "deadline_exceeded", "the answer was not ready by the server's --deadline"));
  } else {
    close();
  }
}

/// A client that has closed its connection looks like one that has only finished sending. So it is
/// sent the first byte of every answer, to which only a closed socket replies with a reset.
void Connection::check_for_client() {
  pollfd state{.fd = socket_.native_handle(), .events = POLLRDHUP};
  if (phase_ != Phase::working || poll(&state, 1, 0) <= 0) {
    return;
  }
  if ((state.revents & (POLLERR | POLLHUP)) != 0) {
    close();
  } else if (!exchange_->probed) {
    exchange_->probed = send_at_once("H");
  }
}

bool Connection::send_at_once(std::string_view bytes) {
  error_code failed;
  return socket_.write_some(asio::buffer(bytes), failed) == bytes.size();
}

void Connection::await_request() {
  enter(Phase::idle);
  if (input_.capacity() > later_read_bytes / 2) {
    input_.shrink_to_fit();
  }
  parse();
}

void Connection::read() {
  if (std::exchange(reading_, true)) {
    return;
  }
  const bool in_body = exchange_ && exchange_->parser.body_bytes() > 0;
  const auto room =
      input_.prepare(in_body || phase_ == Phase::closing ? later_read_bytes : first_read_bytes);
  socket_.async_read_some(room, [this, self = shared_from_this()](error_code ended, auto count) {
    reading_ = false;
    input_.commit(count);
    if (phase_ == Phase::sending || phase_ == Phase::closed) {
      return;  // A timeout came first.
    }
    if (ended) {
      close();
    } else if (phase_ == Phase::closing) {
      discard_input();
    } else {
      parse();
    }
  });
}

/// Large bodies are refused first. Small ones can have large answers, so their turn comes too.
bool Connection::is_too_much() const {
  const std::size_t most = held_bytes_ > later_read_bytes ? Limits::bytes_before_large_bodies
                                                          : Limits::bytes_before_any_body;
  return held_bytes_ > 0 && all_.held_bytes > most;
}

void Connection::parse() try {
  std::string_view bytes(static_cast<const char*>(input_.cdata().data()), input_.size());
  if (phase_ == Phase::idle) {
    // Some clients end a body with a line ending that its length leaves out.
    const std::size_t blank = std::min(bytes.find_first_not_of("\r\n"), bytes.size());
    input_.consume(blank);
    bytes.remove_prefix(blank);
    if (bytes.empty()) {
      read();
      return;
    }
    exchange_ = std::make_unique<Exchange>();
    enter(Phase::receiving);
  }
  RequestParser& parser = exchange_->parser;
  input_.consume(parser.put(bytes));
  hold(parser.body_bytes());
  if (const std::optional<HttpResponse>& refused = parser.refused()) {
    refuse(*refused);
  } else if (is_too_much()) {
    refuse(too_busy("too many large requests are under way"));
  } else if (parser.is_done()) {
    dispatch();
  } else if (parser.expects_continue() && !std::exchange(exchange_->continued, true) &&
             !send_at_once("HTTP/1.1 100 Continue\r\n\r\n")) {
    close();
  } else {
    read();
  }
} catch (const std::bad_alloc&) {
  close();
  throw;
}

void Connection::dispatch() {
  enter(Phase::working);
  HttpRequest request = exchange_->parser.take();
  request.abandoned = exchange_->abandoned.get_token();
  exchange_->path = request.path;
  exchange_->head_only = request.method == "HEAD";
  exchange_->keep_alive = exchange_->parser.keep_alive();
  const auto respond = [weak = weak_from_this(), executor = socket_.get_executor(),
                        abandoned = request.abandoned](HttpResponse response) {
    asio::post(executor, [weak, abandoned, answer = std::move(response)]() mutable {
      if (const auto self = weak.lock(); self && !abandoned.stop_requested()) {
        self->send(std::move(answer));
      }
    });
  };
  all_.handler.handle(std::move(request), respond);
}

/// Where the next request would begin is unknown, so the connection then closes.
void Connection::refuse(HttpResponse response) {
  exchange_->path = exchange_->parser.take().path;
  send(std::move(response));
}

void Connection::send(HttpResponse response) {
  enter(Phase::sending);
  Exchange& exchange = *exchange_;
  all_.handler.count_answer(exchange.path, response.status);
  exchange.keep_alive = exchange.keep_alive && takes_another_request();
  exchange.header = header_of(response, exchange.keep_alive).substr(exchange.probed ? 1 : 0);
  exchange.body = exchange.head_only ? "" : std::move(response.body);
  hold(exchange.body.size());

  const auto note_progress = [this](error_code failed, std::size_t /*sent*/) {
    progressed_ = Clock::now();
    return failed ? 0 : std::numeric_limits<std::size_t>::max();
  };
  const std::array parts = {asio::buffer(exchange.header), asio::buffer(exchange.body)};
  asio::async_write(socket_, parts, note_progress,
                    [this, self = shared_from_this()](error_code failed, std::size_t /*sent*/) {
                      failed || phase_ == Phase::closed ? close() : after_sending();
                    });
}

/// A server that is stopping takes only a request that has begun to arrive, and not for long.
bool Connection::takes_another_request() {
  error_code gone;
  return !all_.stopping_since || (Clock::now() - *all_.stopping_since < Timeouts::last_transfer &&
                                  input_.size() + socket_.available(gone) > 0);
}

void Connection::after_sending() {
  const bool keep_alive = std::exchange(exchange_, nullptr)->keep_alive;
  hold(0);
  if (keep_alive) {
    await_request();
    return;
  }
  // Closing with bytes unread would reset the connection, and the client could lose its answer.
  enter(Phase::closing);
  error_code gone;
  socket_.shutdown(Socket::shutdown_send, gone);
  discard_input();
}

void Connection::discard_input() {
  if (!reading_) {
    input_.clear();
    read();
  }
}

}  // namespace espalier::server
