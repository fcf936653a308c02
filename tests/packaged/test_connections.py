"""The server under clients that are many, slow, greedy or gone, and under signals."""

import http.client
import json
import resource
import select
import shutil
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

from product import BUILD, car_texts, parsed, serving, wait_until

SLOWLY = ("--beam", "64", "--prune", "0")
# Within every limit, and many minutes of work.
HEAVY = [{"input": "play some jazz and " * 125, "options": {"n_best": 64}}] * 1400
JAZZ = b'"play jazz"'


def post_of(body, headers=b""):
    return b"POST /v1/parse HTTP/1.1\r\n%sContent-Length: %d\r\n\r\n%s" % (headers, len(body), body)


def sent(server, data):
    client = socket.create_connection(("127.0.0.1", server.port), timeout=120)
    client.sendall(data)
    return client


def answers_on(client):
    """Each status and body, until the server closes the connection."""
    answers = []
    with client, client.makefile("rb") as stream:
        while line := stream.readline():
            assert line.startswith(b"HTTP/1.1 ")
            length = int(http.client.parse_headers(stream)["Content-Length"])
            answers.append((int(line.split()[1]), json.loads(stream.read(length))))
    return answers


def answers_a_sentence(server):
    return server.post("/v1/parse", JAZZ) == (200, parsed(["play jazz"])[0])


def test_idle_connections_and_a_heavy_body_hold_up_nobody_and_its_work_ends_with_its_client():
    resource.setrlimit(resource.RLIMIT_NOFILE, [resource.getrlimit(resource.RLIMIT_NOFILE)[1]] * 2)
    with serving("--threads", "1") as server, ExitStack() as idle:
        for _ in range(2000):
            idle.enter_context(sent(server, b""))
        with sent(server, post_of(json.dumps(HEAVY).encode())):
            wait_until(lambda: server.metric("espalier_queue_utterances") > 0)
            assert server.metric("espalier_connections") > 2000
            assert answers_a_sentence(server)
            assert server.post("/v1/parse", car_texts(500)) == (200, parsed(car_texts(500)))
            assert server.metric("espalier_queue_utterances") > 0
        wait_until(lambda: server.metric("espalier_abandoned_total") == 1)
        assert server.metric("espalier_queue_utterances") == 0


def test_with_no_room_for_a_connection_the_idlest_makes_way():
    with serving(limits="-n 64") as server, ExitStack() as idle:
        first, *_ = [idle.enter_context(sent(server, b"GET /hea")) for _ in range(100)]
        assert answers_a_sentence(server)
        assert first.recv(1) == b""


def test_it_serves_in_little_memory_whatever_lengths_are_announced():
    with serving(limits="-d 400000") as server, ExitStack() as stack:
        for _ in range(200):
            stack.enter_context(sent(server, post_of(b" " * (4 << 20))[:100]))
        assert server.post("/v1/parse", JAZZ.ljust(3 << 20)) == (200, parsed(["play jazz"])[0])
        stack.close()
        server.process.terminate()
        assert server.process.wait(60) == 0


def test_large_bodies_are_refused_while_too_many_are_arriving():
    unfinished = post_of(JAZZ.ljust(4 << 20))[:-1]
    with serving() as server:
        with ExitStack() as stack:
            clients = [stack.enter_context(sent(server, unfinished)) for _ in range(20)]

            def answered():
                return select.select(clients, [], [], 0)[0]

            # There is room for sixteen.
            wait_until(lambda: len(answered()) >= 4)
            assert {client.recv(12) for client in answered()} == {b"HTTP/1.1 429"}
            assert answers_a_sentence(server)
        wait_until(lambda: server.post("/v1/parse", JAZZ.ljust(4 << 20))[0] == 200)


def test_pipelined_requests_are_answered_in_order_to_a_client_that_has_finished_sending():
    texts = car_texts(600)
    bodies = [texts, "play jazz", texts[:2]]
    with serving(*SLOWLY) as server:
        client = sent(server, b"\r\n".join(post_of(json.dumps(body).encode()) for body in bodies))
        client.shutdown(socket.SHUT_WR)
        statuses, records = zip(*answers_on(client), strict=True)
    assert statuses == (200, 200, 200)
    assert [*records[0], records[1], *records[2]] == parsed(
        [*texts, "play jazz", *texts[:2]], *SLOWLY
    )


def test_it_speaks_the_rest_of_http():
    with serving() as server:
        connection = server.connect()
        for method, body in (("HEAD", b""), ("GET", b"ok\n")):
            connection.request(method, f"{server.url}/%68ealthz?from=probe")
            response = connection.getresponse()
            assert (response.read(), response.headers["Content-Length"]) == (body, "3")

        request = post_of(JAZZ, b"Expect: 100-continue\r\nConnection: close\r\n")
        client = sent(server, request.removesuffix(JAZZ))
        assert client.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        client.sendall(JAZZ)
        assert answers_on(client) == [(200, *parsed(["play jazz"]))]

        assert answers_on(sent(server, post_of(JAZZ).replace(b"1.1", b"1.0")))[0][0] == 200
        [(status, refusal)] = answers_on(sent(server, b"\x16\x03\x01 hello\r\n\r\n"))
        assert (status, refusal["code"]) == (400, "invalid_request")


def drip(client):
    """Sends a byte now and then, until the connection has gone."""

    def keep_sending():
        with suppress(OSError):
            while not threading.Event().wait(0.2):
                client.sendall(b" ")

    threading.Thread(target=keep_sending, daemon=True).start()
    return client


def test_a_request_that_is_slow_to_arrive_or_to_answer_is_refused():
    with serving("--timeout", "2", "--deadline", "1") as server:
        [(status, refusal)] = answers_on(drip(sent(server, post_of(b" " * 9999)[:-9999])))
        assert (status, refusal["code"]) == (408, "request_timeout")
        status, refusal = server.post("/v1/parse", HEAVY[:400])
        assert (status, refusal["code"]) == (504, "deadline_exceeded")
        assert server.metric("espalier_queue_utterances") == 0


def test_neither_a_slow_sender_nor_a_client_that_does_not_read_holds_off_the_end():
    with serving("--timeout", "1000") as server:
        long_answer = json.dumps([{"input": "", "pad": "a" * 900}] * 4096).encode()
        with (
            sent(server, post_of(long_answer)) as deaf,
            drip(sent(server, b"GET / HTTP/1.1\r\nA:")),
        ):
            assert deaf.recv(1) == b"H"
            server.process.terminate()
            assert server.process.wait(60) == 0


def test_sighup_loads_the_model_again_and_drops_no_request(tmp_path):
    model = tmp_path / "model.safetensors"
    shutil.copy(BUILD / "share/espalier/assistant.safetensors", model)
    texts = car_texts(1000)

    def reload(result):
        server.process.send_signal(signal.SIGHUP)
        wait_until(lambda: server.metric("espalier_reloads_total", result=result) == 1)
        domains = json.load(server.send("GET", "/v1/ontology"))["domains"]
        return [domain["name"] for domain in domains]

    with serving("--model", model, *SLOWLY) as server, ThreadPoolExecutor(1) as pool:
        model.write_text("half a model")
        assert "music" in reload("failure")
        earlier = pool.submit(server.post, "/v1/parse", texts)
        wait_until(lambda: server.metric("espalier_batch_utterances_count") > 0)
        shutil.copy(BUILD / "share/espalier/car-zh.safetensors", model)
        assert "music" not in reload("success")
        expected = parsed(["打开空调"], "--model", "car-zh", *SLOWLY)
        assert server.post("/v1/parse", ["打开空调"]) == (200, expected)
        assert earlier.result() == (200, parsed(texts, *SLOWLY))


def is_refused(server):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", server.port)) != 0


def half_a_request(server, body):
    """On a connection that the server is known to have taken."""
    connection = server.connect()
    connection.request("GET", "/healthz")
    connection.getresponse().read()
    connection.request("POST", "/v1/parse", body[:1], {"Content-Length": len(body)})
    return connection


def test_sigterm_closes_the_port_and_answers_what_is_queued_or_still_arriving():
    texts = car_texts(1000)
    with serving("--threads", "1", *SLOWLY) as server, ThreadPoolExecutor(1) as pool:
        queued = pool.submit(server.post, "/v1/parse", texts)
        wait_until(lambda: server.metric("espalier_queue_utterances") > 0)
        arriving = half_a_request(server, b'"play jazz"')
        server.process.terminate()
        wait_until(lambda: is_refused(server))
        arriving.send(b'play jazz"')
        response = arriving.getresponse()
        assert response.headers["Connection"] == "close"
        assert [json.load(response)] == parsed(["play jazz"], *SLOWLY)
        assert queued.result() == (200, parsed(texts, *SLOWLY))
        assert server.process.wait(60) == 0


def test_a_second_signal_does_not_wait():
    with serving() as server:
        arriving = half_a_request(server, b'"play jazz"')
        server.process.send_signal(signal.SIGINT)
        wait_until(lambda: is_refused(server))
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(60) == 130
        arriving.close()
