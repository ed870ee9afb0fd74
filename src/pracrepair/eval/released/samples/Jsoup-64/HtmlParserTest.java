package org.jsoup.parser;

import static org.junit.Assert.assertEquals;

import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.junit.Test;

public class HtmlParserTest {
  @Test
  public void createsTheDocumentStructure() {
    assertEquals("<html><head></head><body><p>One</p></body></html>", parsed("<p>One"));
  }

  @Test
  public void readsTheTitle() {
    assertEquals("A & B", Jsoup.parse("<title>A &amp; B</title>").title());
  }

  @Test
  public void keepsStyleAsData() {
    Document document = Jsoup.parse("<style>p > b { color: red }</style><p>One");
    assertEquals("p > b { color: red }", document.select("style").first().data());
    assertEquals("One", document.body().text());
  }

  @Test
  public void handlesKnownEmptyBlocks() {
    assertEquals("<html><head></head><body><div></div>One</body></html>", parsed("<div />One"));
  }

  @Test
  public void handlesKnownEmptyScript() {
    assertEquals(
        "<html><head><script></script></head><body>One</body></html>", parsed("<script />One"));
  }

  @Test
  public void handlesKnownEmptyStyle() {
    assertEquals(
        "<html><head><style></style><meta name=\"foo\"></head><body>One</body></html>",
        parsed("<html><head><style /><meta name=foo></head><body>One</body></html>"));
  }

  private static String parsed(String html) {
    Document document = Jsoup.parse(html);
    document.outputSettings().prettyPrint(false);
    return document.html();
  }
}
