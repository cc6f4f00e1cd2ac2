package dev.tendril.query.sensors;

import com.google.common.base.Strings;
import dev.tendril.model.BadInputException;
import dev.tendril.model.ItemLimits;
import dev.tendril.model.NameRules;
import dev.tendril.model.ValueKind;
import dev.tendril.query.sensors.SensorDescription.SensorOutput;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Parses a SensorML 2.0 document. External links are never followed. */
final class SensorMlParser {
  private static final List<String> PROCESSES =
      List.of("PhysicalComponent", "PhysicalSystem", "SimpleProcess", "AggregateProcess");

  /** The XML elements that may be nested between an output and its values. */
  private static final Pattern CONTAINER =
      Pattern.compile(
          "Data(Record|Array|Stream|Choice|Interface)|Vector|field|elementType|item|data|coordinate");

  private SensorMlParser() {}

  static SensorDescription read(String id, byte[] xml) {
    XmlElementWrapper process = process(XmlElementWrapper.parse(xml));
    List<String> notes = new ArrayList<>();
    List<SensorOutput> outputs = new ArrayList<>();
    for (XmlElementWrapper output : process.at("outputs", "OutputList", "output").toList()) {
      String name = NameRules.label("An output's name", output.attribute("name"));
      int before = outputs.size();
      output.children().forEach(child -> collect(child, name, name, outputs));
      if (outputs.size() == before) {
        outputs.add(new SensorOutput(name, null, ValueKind.JSON, name, null));
      }
    }
    if (outputs.size() > ItemLimits.ITEMS) {
      throw new BadInputException(
          "The sensor has more than %,d outputs.".formatted(ItemLimits.ITEMS));
    }
    SensorMlPosition position = SensorMlPosition.of(process, notes::add);
    String name = process.text("name");
    var names = process.at("identification", "IdentifierList", "identifier", "Term");
    return new SensorDescription(
        id,
        process.text("identifier"),
        name == null ? term(names, "shortname") : name,
        process.text("description"),
        term(process.at("classification", "ClassifierList", "classifier", "Term"), "sensortype"),
        outputs,
        position.fixed(),
        position.mobile(),
        notes);
  }

  private static XmlElementWrapper process(XmlElementWrapper root) {
    String namespace = NameRules.fold(String.valueOf(root.element().getNamespaceURI()));
    if (namespace.contains("/sensorml/1.")) {
      throw new BadInputException("The document is SensorML 1. Convert it to SensorML 2.0.");
    }
    if (!namespace.contains("opengis.net/sensorml/2.") || !PROCESSES.contains(root.name())) {
      throw new BadInputException(
          "The document's root is '%s'. It must be one of %s, in the namespace http://www.opengis.net/sensorml/2.0."
              .formatted(
                  NameRules.excerpt(root.element().getTagName()), String.join(", ", PROCESSES)));
    }
    return root;
  }

  /** Collects the values under a node, naming each after the innermost named element around it. */
  private static void collect(
      XmlElementWrapper node, String name, String output, List<SensorOutput> found) {
    String definition = Strings.emptyToNull(node.attribute("definition"));
    ValueKind kind = kind(node.name());
    if (kind != null) {
      found.add(new SensorOutput(name, unit(node), kind, output, definition));
    } else if (node.name().equals("Vector") && SensorMlPosition.isGeographic(node)) {
      var unit = node.all().map(SensorMlParser::unit).filter(Objects::nonNull).findFirst();
      found.add(new SensorOutput(name, unit.orElse(null), ValueKind.POINT, output, definition));
    } else if (CONTAINER.matcher(node.name()).matches()) {
      String inner = Objects.requireNonNullElse(Strings.emptyToNull(node.attribute("name")), name);
      node.children().forEach(child -> collect(child, inner, output, found));
    }
  }

  private static @Nullable ValueKind kind(String element) {
    return switch (element) {
      case "Quantity", "Count" -> ValueKind.NUMBER;
      case "Boolean" -> ValueKind.BOOLEAN;
      case "Text", "Category" -> ValueKind.TEXT;
      case "Time" -> ValueKind.TIME;
      case "QuantityRange", "CountRange", "CategoryRange", "TimeRange" -> ValueKind.JSON;
      case "Matrix", "ObservableProperty" -> ValueKind.JSON;
      default -> null;
    };
  }

  static @Nullable String unit(XmlElementWrapper value) {
    return value
        .at("uom")
        .findFirst()
        .map(uom -> uom.attribute("code").isEmpty() ? uom.link() : uom.attribute("code"))
        .map(Strings::emptyToNull)
        .orElse(null);
  }

  /** The value of the first term whose definition ends with the given word. */
  private static @Nullable String term(Stream<XmlElementWrapper> terms, String word) {
    return terms
        .filter(term -> NameRules.fold(term.attribute("definition")).endsWith(word))
        .findFirst()
        .map(term -> term.text("value"))
        .orElse(null);
  }
}
