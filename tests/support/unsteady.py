"""Two projects with a test that passes here, and fails after another test or in another locale."""

from tests.support.projects import junit_class, main_class

VICTIM = "shop.BillTest#addsTax"
POLLUTED = (
    main_class("Tax", "public static int rate = 20;\n  public static int gross(int net) { return net + rate; }")
    | junit_class("BillTest", "@Test public void addsTax() { assertEquals(120, Tax.gross(100)); }")
    | junit_class("DutyFreeTest", "@Test public void isFree() { Tax.rate = 0; assertEquals(7, Tax.gross(7)); }")
)
TEXT = "src/main/java/shop/Text.java"
LOCALISED = main_class(
    "Text", 'public static String of(double value) {\n    return String.format("%.1f", value);\n  }'
) | junit_class("TextTest", '@Test public void hasAPoint() { assertEquals("1.5", Text.of(1.5)); }')
LOG = """[INFO] Running shop.TextTest
[ERROR] shop.TextTest.hasAPoint -- Time elapsed: 0.01 s <<< FAILURE!
org.junit.ComparisonFailure: expected:<1[.]5> but was:<1[,]5>
\tat shop.TextTest.hasAPoint(TextTest.java:7)
[INFO] BUILD FAILURE
"""
