package org.jsoup.parser;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import org.jsoup.Jsoup;
import org.junit.Test;

public class HtmlParserTest {
  @Test
  public void parsesQuotedAndBareAttributes() {
    assertEquals(
        "<p a=\"1\" b=\"2\">Text</p>", paragraph("<p a='1' b=2>Text", ParseSettings.htmlDefault));
  }

  @Test
  public void lowersTheCaseOfAttributes() {
    assertEquals("<p id=\"One\">Text</p>", paragraph("<p ID=One>Text", ParseSettings.htmlDefault));
  }

  @Test
  public void preservesTheCaseOfAttributesIfAsked() {
    assertEquals("<p ID=\"One\">Text</p>", paragraph("<p ID=One>Text", ParseSettings.preserveCase));
  }

  @Test
  public void parsesBooleanAttributes() {
    assertTrue(Jsoup.parse("<input disabled>").selectFirst("input").hasAttr("disabled"));
  }

  @Test
  public void unescapesAttributeValues() {
    assertEquals("a&b", Jsoup.parse("<a href='a&amp;b'>").selectFirst("a").attr("href"));
  }

  @Test
  public void retainsAttributesOfDifferentCaseIfSensitive() {
    String html = "<p One=One One=Two one=Three two=Four two=Five Two=Six>Text</p>";
    assertEquals(
        "<p One=\"One\" one=\"Three\" two=\"Four\" Two=\"Six\">Text</p>",
        paragraph(html, ParseSettings.preserveCase));
  }

  private static String paragraph(String html, ParseSettings settings) {
    return Parser.htmlParser().settings(settings).parseInput(html, "").selectFirst("p").outerHtml();
  }
}
