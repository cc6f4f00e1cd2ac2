package dev.tendril.xpath.results;

import dev.tendril.xpath.language.XPathLimitException;
import dev.tendril.xpath.language.XPathNode;
import dev.tendril.xpath.tree.HierarchyLevels;
import dev.tendril.xpath.tree.StalenessCutoffs;
import dev.tendril.xpath.tree.XmlValueFormatter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Renders an XPath result for JSON or as XML. A result that is too large is refused, never cut. */
public record XPathResultWriter(Object answer, HierarchyLevels levels, StalenessCutoffs staleness) {
  private static final int MOST_NODES = 100_000;
  private static final int MOST_CHARACTERS = 32_000_000;

  public XPathResultWriter {
    if (answer instanceof List<?> nodes && nodes.size() > MOST_NODES) {
      throw XPathLimitException.past("100,000 nodes in a result");
    }
    if (answer instanceof String text) {
      checkLength(text.length());
    }
  }

  /** The selected nodes; null if the result is a number, text or boolean. */
  public @Nullable List<XPathHit> hits() {
    if (!(answer instanceof List<?> nodes)) {
      return null;
    }
    List<XPathHit> hits = new ArrayList<>();
    long characters = 0;
    for (Object node : nodes) {
      XPathHit hit = XPathHit.of((XPathNode) node, levels, staleness);
      characters += hit.path().length();
      for (Map.Entry<String, Object> item : hit.values().entrySet()) {
        characters += item.getKey().length() + XmlValueFormatter.of(item.getValue()).length();
      }
      checkLength(characters);
      hits.add(hit);
    }
    return hits;
  }

  /** Like {@link #value()}, but null if subtrees are missing, as a partial count would mislead. */
  public @Nullable Object value(List<String> missing) {
    return missing.isEmpty() ? value() : null;
  }

  /** The scalar result; null for nodes. NaN and Infinity become text, since JSON lacks them. */
  public @Nullable Object value() {
    if (!(answer instanceof Double number)) {
      return answer instanceof List ? null : answer;
    }
    if (!Double.isFinite(number)) {
      return number.toString();
    }
    long whole = number.longValue();
    return Math.abs(number) < 1e15 && (double) whole == number ? (Object) whole : number;
  }

  /** Writes a {@code result} element with these attributes, listing the missing subtrees first. */
  public String xml(Map<String, Object> attributes, List<String> missing) {
    XmlWriter xml = new XmlWriter();
    xml.open("result", attributes);
    for (String path : missing) {
      xml.open("missing", Map.of("path", path));
      xml.close("missing");
    }
    if (answer instanceof List<?> nodes) {
      for (Object selected : nodes) {
        XPathNode node = (XPathNode) selected;
        xml.open("node", Map.of("path", XPathHit.path(node, levels)));
        write(node, xml);
        xml.close("node");
      }
    } else if (missing.isEmpty()) {
      xml.open("value", Map.of());
      xml.text(Objects.requireNonNull(value()));
      xml.close("value");
    }
    xml.close("result");
    return xml.toString();
  }

  private void write(XPathNode node, XmlWriter xml) {
    if (node.isElement()) {
      Map<String, Object> attributes = new LinkedHashMap<>();
      node.attributes(staleness).forEach(each -> attributes.put(each.name(levels), each.value()));
      xml.open(node.name(levels), attributes);
    } else if (node.hasValue()) {
      xml.text(node.value());
    }
    for (int i = 0; i < node.size(); i++) {
      write(node.child(i), xml);
    }
    if (node.isElement()) {
      xml.close(node.name(levels));
    }
    checkLength(xml.length());
  }

  private static void checkLength(long characters) {
    if (characters > MOST_CHARACTERS) {
      throw XPathLimitException.past("32,000,000 characters in a result");
    }
  }
}
