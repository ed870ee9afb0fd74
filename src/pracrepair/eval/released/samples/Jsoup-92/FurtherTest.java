package org.jsoup.parser;

import static org.junit.Assert.assertEquals;

import org.jsoup.Jsoup;
import org.jsoup.nodes.Attributes;
import org.jsoup.nodes.Element;
import org.junit.Test;

public class FurtherTest {
  @Test
  public void theFirstOfEqualNamesWins() {
    assertEquals(
        "<p a=\"1\" b=\"2\">T</p>",
        paragraph("<p a=1 b=2 a=3 a=4 b=5>T", ParseSettings.htmlDefault));
  }

  @Test
  public void namesThatDifferInCaseAreEqualInHtml() {
    assertEquals("<p id=\"1\">T</p>", paragraph("<p ID=1 id=2 Id=3>T", ParseSettings.htmlDefault));
  }

  @Test
  public void theFirstWinsInXmlToo() {
    Element element =
        Jsoup.parse("<e a='1' A='2' a='3'/>", "", Parser.xmlParser()).selectFirst("e");
    assertEquals(2, element.attributes().size());
    assertEquals("1", element.attributes().get("a"));
    assertEquals("2", element.attributes().get("A"));
  }

  @Test
  public void puttingAnAttributeStillReplacesIt() {
    Attributes attributes = new Attributes().put("a", "1").put("a", "2");
    assertEquals(1, attributes.size());
    assertEquals("2", attributes.get("a"));
  }

  private static String paragraph(String html, ParseSettings settings) {
    return Parser.htmlParser().settings(settings).parseInput(html, "").selectFirst("p").outerHtml();
  }
}
