package org.jsoup.parser;

import static org.junit.Assert.assertEquals;

import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.junit.Test;

public class FurtherTest {
  @Test
  public void anEmptyNoframesIsClosed() {
    assertEquals(
        "<html><head><noframes></noframes></head><body><p>A</p></body></html>",
        parsed("<noframes /><p>A"));
  }

  @Test
  public void anEmptyIframeIsClosed() {
    assertEquals(
        "<html><head></head><body><iframe></iframe><p>A</p></body></html>",
        parsed("<iframe /><p>A"));
  }

  @Test
  public void rawTextIsStillNotParsed() {
    Document document = Jsoup.parse("<style>a<b>&amp;</style><p>A");
    assertEquals("a<b>&amp;", document.select("style").first().data());
    assertEquals(0, document.select("b").size());
    assertEquals(0, Jsoup.parse("<xmp><b>A</b></xmp>").select("b").size());
  }

  @Test
  public void parsingGoesOnInTheSamePlace() {
    assertEquals(
        "<html><head></head><body><div><style></style>A</div>B</body></html>",
        parsed("<div><style />A</div>B"));
  }

  private static String parsed(String html) {
    Document document = Jsoup.parse(html);
    document.outputSettings().prettyPrint(false);
    return document.html();
  }
}
