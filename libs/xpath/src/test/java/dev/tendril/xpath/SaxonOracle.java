package dev.tendril.xpath;

import dev.tendril.model.SubjectState;
import dev.tendril.xpath.language.XPathNode;
import dev.tendril.xpath.tree.HierarchyLevels;
import dev.tendril.xpath.tree.XmlValueFormatter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.sf.saxon.s9api.Processor;
import net.sf.saxon.s9api.SaxonApiException;
import net.sf.saxon.s9api.XPathCompiler;
import net.sf.saxon.s9api.XdmAtomicValue;
import net.sf.saxon.s9api.XdmItem;
import net.sf.saxon.s9api.XdmNode;
import net.sf.saxon.s9api.XdmNodeKind;

/** Runs Saxon on an XML document built from the subjects' states, not from the tested tree. */
final class SaxonOracle {
  private static final Processor SAXON = new Processor(false);

  private final XPathCompiler compiler = SAXON.newXPathCompiler();
  private final XdmNode document;

  SaxonOracle(List<String> levels, Collection<SubjectState> states) throws SaxonApiException {
    compiler.setBackwardsCompatible(true);
    document =
        (XdmNode)
            SAXON
                .newXPathCompiler()
                .evaluateSingle(
                    "parse-xml-fragment(.)", new XdmAtomicValue(xml(levels, 0, states)));
  }

  /** Nodes as their paths and their string values; anything else as one value. */
  List<String> answer(String xpath) throws SaxonApiException {
    List<String> answer = new ArrayList<>();
    for (XdmItem item : compiler.evaluate(xpath, document)) {
      answer.add(
          item instanceof XdmNode node
              ? path(node) + "=" + node.getStringValue()
              : ((XdmAtomicValue) item).getValue() instanceof Number number
                  ? String.valueOf(number.doubleValue() + 0.0)
                  : item.getStringValue());
    }
    return answer;
  }

  /** Tendril's answer in the same form. */
  static List<String> describe(Object answer, HierarchyLevels levels) {
    if (answer instanceof List<?> nodes) {
      return nodes.stream()
          .map(XPathNode.class::cast)
          .map(node -> path(node, levels) + "=" + text(node))
          .toList();
    }
    return List.of(
        String.valueOf(answer instanceof Double number ? (Object) (number + 0.0) : answer));
  }

  private static String path(XdmNode node) {
    if (node.getParent() == null) {
      return "";
    }
    String name = node.getNodeName() == null ? "" : node.getNodeName().getLocalName();
    boolean located = node.getNodeKind() == XdmNodeKind.ELEMENT && node.attribute("id") != null;
    return path(node.getParent()) + "/" + name + (located ? "#" + node.attribute("id") : "");
  }

  private static String path(XPathNode node, HierarchyLevels levels) {
    if (node.parent() == null) {
      return "";
    }
    return path(node.parent(), levels)
        + "/"
        + node.name(levels)
        + (node.hasValue() ? "" : "#" + node.part().id());
  }

  private static String text(XPathNode node) {
    return node.hasValue()
        ? XmlValueFormatter.of(node.value())
        : IntStream.range(0, node.size())
            .mapToObj(i -> text(node.child(i)))
            .collect(Collectors.joining());
  }

  private static String xml(List<String> levels, int depth, Collection<SubjectState> states) {
    String level = levels.get(depth);
    StringBuilder xml = new StringBuilder();
    if (depth < levels.size() - 1) {
      Map<String, List<SubjectState>> groups = new TreeMap<>();
      for (SubjectState state : states) {
        String id = Objects.toString(state.values().get(level), "");
        groups.computeIfAbsent(id, unused -> new ArrayList<>()).add(state);
      }
      groups.forEach(
          (id, group) ->
              xml.append(
                  "<%s id='%s'>%s</%s>"
                      .formatted(level, id, xml(levels, depth + 1, group), level)));
      return xml.toString();
    }
    List<SubjectState> sorted = new ArrayList<>(states);
    sorted.sort(
        Comparator.comparing((SubjectState state) -> state.subject().id())
            .thenComparing(state -> state.subject().type()));
    for (SubjectState state : sorted) {
      String stale = state.time().isBefore(TestCluster.START) ? " stale='true'" : "";
      xml.append("<%s id='%s'%s>".formatted(level, state.subject().id(), stale));
      new TreeMap<>(state.values().map())
          .forEach(
              (item, value) -> {
                if (levels.subList(0, depth).stream().noneMatch(item::equalsIgnoreCase)) {
                  xml.append("<%s>%s</%s>".formatted(item, value, item));
                }
              });
      xml.append("</%s>".formatted(level));
    }
    return xml.toString();
  }
}
