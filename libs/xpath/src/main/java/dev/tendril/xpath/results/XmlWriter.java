package dev.tendril.xpath.results;

import dev.tendril.xpath.tree.XmlNameEscaper;
import dev.tendril.xpath.tree.XmlValueFormatter;
import java.util.Map;

/** Writes XML. The JDK's writers lose line ends in attributes, or pass bad control characters. */
final class XmlWriter {
  private final StringBuilder out =
      new StringBuilder("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");

  void open(String element, Map<String, Object> attributes) {
    out.append('<').append(element);
    attributes.forEach(
        (name, value) -> {
          out.append(' ').append(name).append("=\"");
          text(value);
          out.append('"');
        });
    out.append('>');
  }

  void close(String element) {
    out.append("</").append(element).append('>');
  }

  void text(Object value) {
    String text = XmlValueFormatter.of(value);
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      switch (c) {
        case '<' -> out.append("&lt;");
        case '>' -> out.append("&gt;");
        case '&' -> out.append("&amp;");
        case '"' -> out.append("&quot;");
        case '\t', '\n', '\r' -> out.append("&#").append((int) c).append(';');
        default -> out.append(c < ' ' || c >= 0xFFFE ? XmlNameEscaper.escape(c) : c);
      }
    }
  }

  int length() {
    return out.length();
  }

  @Override
  public String toString() {
    return out.toString();
  }
}
