"""Tests that load the project's classes from the build's folders by themselves, as some frameworks do."""

import pytest

from pracrepair.testing.jvm.runner import Limits
from pracrepair.testing.observations import Route
from tests.support.judging import open_plain_court
from tests.support.projects import changes, junit_class, plain_project, price, statuses

pytestmark = pytest.mark.jvm

TESTS = """
  static java.io.File built() {
    java.io.File last = null;
    for (String entry : System.getProperty("java.class.path").split(java.io.File.pathSeparator)) {
      if (new java.io.File(entry, "shop/Price.class").isFile()) last = new java.io.File(entry);
    }
    return last;
  }
  static Object amount(Class<?> type) throws Exception { return type.getMethod("amount").invoke(null); }
  @Test public void byStream() throws Exception {
    assertEquals(2000, amount(new java.net.URLClassLoader(new java.net.URL[] {built().toURI().toURL()}, null)
        .loadClass("shop.Price")));
  }
  @Test public void byChannel() throws Exception {
    byte[] code = java.nio.file.Files.readAllBytes(built().toPath().resolve("shop/Price.class"));
    assertEquals(2000, amount(new ClassLoader(null) { Class<?> made = defineClass(null, code, 0, code.length); }.made));
  }
"""


def test_a_class_loader_of_the_tests_own_sees_a_patch_for_as_long_as_it_is_tried(tmp_path):
    with open_plain_court(plain_project(tmp_path, price(1) | junit_class("PriceTest", TESTS))) as court:
        patch = court.service.compile(changes(price(2000)))
        for route, compilation, status in (
            (Route.WARM_JVM, patch, "passed"),
            (Route.WARM_JVM, None, "failed"),
            (Route.NEW_JVM, patch, "passed"),
        ):
            report = court.service.judge(["shop.PriceTest"], compilation, Limits(), route=route)
            assert statuses(report) == {"PriceTest#byStream": status, "PriceTest#byChannel": status}
