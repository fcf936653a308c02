"""The server's page, in headless Firefox. It saves the README's picture to $ESPALIER_PICTURE."""

import os

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from product import TOOLS, parsed, serving, wait_until

SENTENCE = "turn on the radio and the fan, then set an alarm for 7 am"


@pytest.fixture(scope="module")
def browser():
    options = webdriver.FirefoxOptions()
    options.binary_location = str(TOOLS / "FirefoxApp/firefox")
    options.enable_bidi = True
    for flag in ("--headless", "--width=900", "--height=680"):
        options.add_argument(flag)
    # Whatever Firefox asks for by itself stays on this machine.
    options.set_preference("network.proxy.type", 0)
    options.set_preference("network.dns.forceResolve", "127.0.0.1")
    # conda-forge's Firefox does not look for GTK in the environment by itself.
    environment = {**os.environ, "LD_LIBRARY_PATH": str(TOOLS.parent / "lib")}
    service = webdriver.FirefoxService(str(TOOLS / "geckodriver"), env=environment)
    with webdriver.Firefox(options, service) as running:
        running.errors = []
        running.script.add_javascript_error_handler(running.errors.append)
        yield running


@pytest.fixture
def server(browser, request):
    with serving(*getattr(request, "param", ())) as running:
        browser.get(running.url)
        yield running


def texts_of(browser, selector):
    script = "return [...document.querySelectorAll(arguments[0])].map(each => each.textContent)"
    return browser.execute_script(script, selector)


def slots_below(intent):
    for slot in intent["slots"]:
        yield slot
        yield from slots_below(slot["child"]) if "child" in slot else ()


def paste(browser, text):
    script = "text.value = arguments[0]; text.dispatchEvent(new Event('input'))"
    browser.execute_script(script, text)


def test_typing_draws_the_tree_its_spans_and_alternatives(browser, server):
    browser.find_element(By.ID, "text").send_keys(SENTENCE, Keys.ENTER)
    wait_until(lambda: texts_of(browser, "#said") == [SENTENCE])
    assert texts_of(browser, "#said mark") == ["turn on", "radio", "fan", "for 7 am"]
    assert texts_of(browser, "#tree b") == ["switch_device", "switch_device", "create alarm"]
    assert texts_of(browser, "#tree mark") == ["on", "radio", "on", "fan", "for 7 am"]
    assert browser.errors == []
    if picture := os.environ.get("ESPALIER_PICTURE"):
        browser.save_screenshot(picture)

    alternatives = parsed([SENTENCE], "--n-best", "4")[0]["alternatives"]
    buttons = browser.find_elements(By.TAG_NAME, "button")
    for button, reading in zip(buttons[1:], alternatives, strict=True):
        button.click()
        intents = [intent for domain in reading["semantics"] for intent in domain["intents"]]
        values = [
            slot["value"] for each in intents for slot in slots_below(each) if "start" in slot
        ]
        assert texts_of(browser, "#tree mark") == values


def test_it_takes_lists_and_shows_what_values_come_to(browser, server):
    paste(browser, "text Bob that I am late and set a timer for an hour and a half")
    wait_until(lambda: "→ 5400 s" in texts_of(browser, "#tree small"))
    assert "Bob" in texts_of(browser, "#tree mark")
    browser.find_element(By.TAG_NAME, "summary").click()
    wait_until(lambda: "switch_action" in texts_of(browser, "#names")[0])
    lists = browser.find_element(By.ID, "lists")
    lists.send_keys("recipient")
    wait_until(lambda: "needs a name and a colon" in texts_of(browser, "#error")[0])
    lists.send_keys(": Mary, Robert Paulson = Bob")
    wait_until(lambda: "Robert Paulson" in texts_of(browser, "#tree mark"))
    assert browser.errors == []


def test_it_draws_a_child_under_its_slot(browser, server):
    paste(browser, "take me to the airport")
    wait_until(lambda: texts_of(browser, "#tree b") == ["get directions", "get location"])
    assert texts_of(browser, "#tree li li li li b") == ["get location"]
    assert browser.errors == []


def test_it_underlines_the_words_that_are_unexplained(browser, server):
    paste(browser, "open the trunk halfway sideways")
    wait_until(lambda: texts_of(browser, "#said u") == ["sideways"])
    assert {"list", "span", "unexplained"} <= set(texts_of(browser, "#tree small"))


def test_text_stays_text_and_spans_count_code_points(browser, server):
    text = "🚗🚗 text Mary that <img src=x> is <b>late</b>"
    paste(browser, text)
    wait_until(lambda: texts_of(browser, "#said") == [text])
    assert "Mary" in texts_of(browser, "#said mark")
    assert texts_of(browser, "main img, #said b") == []


@pytest.mark.parametrize("server", [("--min-confidence", "1")], indirect=True)
def test_it_shows_a_rejected_frame_a_refusal_and_a_server_that_has_gone(browser, server):
    paste(browser, "play jazz")
    wait_until(lambda: texts_of(browser, "#tree li") == ["out of scope"])
    assert "rejected: play music" in texts_of(browser, "button")[1]
    error = browser.find_element(By.ID, "error")
    paste(browser, "a " * 600)
    wait_until(lambda: "512" in error.text)
    assert not browser.find_element(By.TAG_NAME, "main").is_displayed()
    server.process.kill()
    server.process.wait()
    paste(browser, "play jazz")
    wait_until(lambda: error.text == "the server does not answer")
