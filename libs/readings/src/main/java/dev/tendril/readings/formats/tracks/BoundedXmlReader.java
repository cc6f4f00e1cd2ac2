package dev.tendril.readings.formats.tracks;

import dev.tendril.model.BadInputException;
import dev.tendril.model.ItemLimits;
import dev.tendril.model.NameRules;
import dev.tendril.readings.decoding.JsonValueParser;
import dev.tendril.readings.decoding.TruncatedBodyException;
import dev.tendril.readings.decoding.UploadBodyReader;
import java.io.IOException;
import java.util.HashSet;
import java.util.MissingResourceException;
import java.util.Set;
import java.util.regex.Pattern;
import javax.xml.stream.Location;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.jspecify.annotations.Nullable;

/**
 * Streams XML of any length in bounded memory, and never resolves entities. Namespace prefixes are
 * stripped, since devices use prefixes that they never declare.
 */
final class BoundedXmlReader {
  /** Limits distinct names, since the JDK's parser keeps each one in memory. */
  private static final int MAX_NAMES = 2_000;

  private static final Pattern OWN_DTD = Pattern.compile("<!DOCTYPE[^<>\\[]{0,999}+\\[");

  /** Reads the element that the reader has just entered. */
  interface ElementHandler {
    void handle(BoundedXmlReader xml) throws XMLStreamException;
  }

  private final UploadBodyReader body;
  private final XMLStreamReader in;
  private final long linesSkipped;
  private final Set<String> names = new HashSet<>();
  private final StringBuilder text = new StringBuilder();
  private int depth;
  private boolean keepingText;

  private BoundedXmlReader(UploadBodyReader body, XMLStreamReader in, long linesSkipped) {
    this.body = body;
    this.in = in;
    this.linesSkipped = linesSkipped;
  }

  static void read(UploadBodyReader body, ElementHandler handler) throws IOException {
    body.useXmlEncoding();
    String start = body.start();
    if (start.isBlank()) {
      throw new BadInputException("The body is empty. Send a GPX file.");
    }
    if (OWN_DTD.matcher(start).find()) {
      throw ownDtd();
    }
    // Skip blank lines before the XML declaration: XML forbids them, but some sites write them.
    String blank = start.substring(0, start.length() - start.stripLeading().length());
    long linesSkipped = blank.chars().filter(character -> character == '\n').count();
    body.bound(1, ItemLimits.RECORD_CHARACTERS);
    try {
      long unused = body.skip(blank.length());
      var xml = new BoundedXmlReader(body, factory().createXMLStreamReader(body), linesSkipped);
      xml.nextChild();
      handler.handle(xml);
      xml.nextChild();
    } catch (XMLStreamException e) {
      if (e.getNestedException() instanceof IOException broken) {
        throw broken;
      }
      throw malformed(e, linesSkipped, body.ended());
    } catch (MissingResourceException e) {
      // The JDK throws this for a bad character in a DTD, as it lacks the text for that error.
      throw ownDtd();
    }
  }

  /** Enters the next child element and returns true, or leaves this element and returns false. */
  boolean nextChild() throws XMLStreamException {
    text.setLength(0);
    while (in.hasNext()) {
      if (!keepingText) {
        body.bound(line(), ItemLimits.RECORD_CHARACTERS);
      }
      switch (in.next()) {
        case XMLStreamConstants.START_ELEMENT -> {
          enter();
          return true;
        }
        case XMLStreamConstants.END_ELEMENT -> {
          depth--;
          return false;
        }
        case XMLStreamConstants.CHARACTERS, XMLStreamConstants.CDATA -> {
          if (keepingText) {
            text.append(in.getTextCharacters(), in.getTextStart(), in.getTextLength());
          }
        }
        case XMLStreamConstants.PROCESSING_INSTRUCTION -> countName(in.getPITarget());
        case XMLStreamConstants.ENTITY_REFERENCE -> throw ownDtd();
        default -> {}
      }
    }
    return false;
  }

  /** Moves past the end of this element. */
  void skip() throws XMLStreamException {
    while (nextChild()) {
      skip();
    }
  }

  /** Runs the handler on this element with text capture on, under the size limit of a reading. */
  void readWithText(ElementHandler handler) throws XMLStreamException {
    body.bound(line(), ItemLimits.RECORD_CHARACTERS);
    keepingText = true;
    handler.handle(this);
    keepingText = false;
  }

  String name() {
    String name = in.getLocalName();
    return name.substring(name.indexOf(':') + 1);
  }

  @Nullable String attribute(String name) {
    for (int i = 0; i < in.getAttributeCount(); i++) {
      if (name.equalsIgnoreCase(in.getAttributeLocalName(i))) {
        return in.getAttributeValue(i);
      }
    }
    return null;
  }

  /** The text that the last {@link #nextChild} passed. Empty outside {@link #readWithText}. */
  String text() {
    return text.toString();
  }

  long line() {
    return linesSkipped + in.getLocation().getLineNumber();
  }

  private void enter() {
    if (++depth > JsonValueParser.MAX_DEPTH) {
      String fault = "is nested deeper than %d levels.".formatted(JsonValueParser.MAX_DEPTH);
      throw new BadInputException("The XML on line %d %s".formatted(line(), fault), line(), null);
    }
    countName(in.getLocalName());
    for (int i = 0; i < in.getAttributeCount(); i++) {
      countName(in.getAttributeName(i).getPrefix());
      countName(in.getAttributeLocalName(i));
    }
  }

  private void countName(String name) {
    if (names.add(name) && names.size() > MAX_NAMES) {
      throw new BadInputException(
          "The XML uses more than %d different names.".formatted(MAX_NAMES), line(), null);
    }
  }

  private static XMLInputFactory factory() {
    XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
    factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
    factory.setProperty(XMLInputFactory.IS_NAMESPACE_AWARE, false);
    // Lift the entity size limits: DTDs are off, yet each &amp; in a long file counts towards them.
    factory.setProperty("jdk.xml.totalEntitySizeLimit", "0");
    factory.setProperty("jdk.xml.maxGeneralEntitySizeLimit", "0");
    return factory;
  }

  private static BadInputException ownDtd() {
    return new BadInputException(
        "The XML has a DOCTYPE that may declare entities, which are never resolved. Remove it.");
  }

  private static BadInputException malformed(
      XMLStreamException e, long linesSkipped, boolean ended) {
    Location at = e.getLocation();
    long line = linesSkipped + (at == null ? 1 : Math.max(1, at.getLineNumber()));
    int column = at == null ? 1 : Math.max(1, at.getColumnNumber());
    String cause = String.valueOf(e.getMessage()).replaceFirst("(?s)^ParseError.*?Message: ", "");
    return new TruncatedBodyException(
        ended
            ? "The XML is cut short at line %d, column %d. %s"
                .formatted(line, column, UploadBodyReader.SEND_AGAIN)
            : "The XML is malformed at line %d, column %d: %.300s"
                .formatted(line, column, NameRules.storable(cause)),
        line,
        column);
  }
}
