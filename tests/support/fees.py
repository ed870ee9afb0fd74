"""A project whose one failing test leaves room for several patches."""

from tests.support.projects import junit_class, main_class, maven_project

FEES = "src/main/java/shop/Fees.java"
TARGET = "shop.FeesTest#nothingCostsNothing"
SHARE = "return total / heads;"
MAIN = """/** Each person's share of a bill. With nobody there, or fewer, it is 0. */
  public static int share(int total, int heads) {
    return total / heads;
  }"""
TESTS = """@Test public void nothingCostsNothing() { assertEquals(0, Fees.share(30, 0)); }
  @Test public void evenShares() { assertEquals(10, Fees.share(30, 3)); assertEquals(4, Fees.share(8, 2)); }"""
FILES = main_class("Fees", MAIN) | junit_class("FeesTest", TESTS)


def fees_project(folder):
    return maven_project(folder, FILES)


def guard(condition):
    return f"if ({condition}) return 0; {SHARE}"


def diff(new):
    return f"--- a/{FEES}\n+++ b/{FEES}\n@@ -6,1 +6,1 @@\n-    {SHARE}\n+    {new}\n"
