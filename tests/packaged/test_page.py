"""The server's page, in headless Chromium. It saves the README's picture to $ESPALIER_PICTURE."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from product import parsed, serving, wait_until

SENTENCE = "turn on the radio and the fan, then set an alarm for 7 am"


@pytest.fixture(scope="module")
def browser():
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    assert chromium and driver, "this needs Debian's chromium and chromium-driver, or their like"
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    for flag in ("headless", "no-sandbox", "disable-dev-shm-usage", "window-size=900,680"):
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    options.add_argument("--no-proxy-server")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as running:
        yield running


@pytest.fixture
def server(browser, request):
    with serving(*getattr(request, "param", ())) as running:
        browser.get(running.url)
        yield running


def texts_of(browser, selector):
    script = "return [...document.querySelectorAll(arguments[0])].map(each => each.textContent)"
    return browser.execute_script(script, selector)


def paste(browser, text):
    script = "text.value = arguments[0]; text.dispatchEvent(new Event('input'))"
    browser.execute_script(script, text)


def test_typing_draws_the_tree_its_spans_and_alternatives(browser, server):
    browser.find_element(By.ID, "text").send_keys(SENTENCE, Keys.ENTER)
    wait_until(lambda: texts_of(browser, "#said") == [SENTENCE])
    assert texts_of(browser, "#said mark") == ["turn on", "radio", "fan", "for 7 am"]
    assert texts_of(browser, "#tree b") == ["switch_device", "switch_device", "create alarm"]
    assert texts_of(browser, "#tree mark") == ["on", "radio", "on", "fan", "for 7 am"]
    assert browser.get_log("browser") == []
    if picture := os.environ.get("ESPALIER_PICTURE"):
        browser.save_screenshot(picture)

    alternatives = parsed([SENTENCE], "--n-best", "4")[0]["alternatives"]
    buttons = browser.find_elements(By.TAG_NAME, "button")
    for button, reading in zip(buttons[1:], alternatives, strict=True):
        button.click()
        intents = [intent for domain in reading["semantics"] for intent in domain["intents"]]
        values = [slot["value"] for each in intents for slot in each["slots"] if "start" in slot]
        assert texts_of(browser, "#tree mark") == values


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
