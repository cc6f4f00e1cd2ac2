package dev.tendril.bench.xpath;

import dev.tendril.model.Point;
import dev.tendril.xpath.tree.XmlValueFormatter;
import java.util.List;
import java.util.Map;
import javax.xml.stream.XMLStreamException;
import net.sf.saxon.s9api.BuildingStreamWriter;
import net.sf.saxon.s9api.Processor;
import net.sf.saxon.s9api.SaxonApiException;
import net.sf.saxon.s9api.XPathCompiler;
import net.sf.saxon.s9api.XdmNode;
import net.sf.saxon.s9api.XdmValue;

/** Builds the parking document as a Saxon tree, and runs XPath queries on it. */
final class SaxonXPathAdapter {
  private final XPathCompiler compiler;
  private final XdmNode document;

  SaxonXPathAdapter(ParkingDataGenerator spaces) throws SaxonApiException, XMLStreamException {
    Processor saxon = new Processor(false);
    compiler = saxon.newXPathCompiler();
    BuildingStreamWriter out = saxon.newDocumentBuilder().newBuildingStreamWriter();
    out.writeStartDocument();
    for (int space = 0; space < spaces.count(); space++) {
      for (int level = 0; level < ParkingDataGenerator.LEVELS.size(); level++) {
        if (ParkingDataGenerator.opens(level, space)) {
          out.writeStartElement(ParkingDataGenerator.LEVELS.get(level));
          out.writeAttribute("id", ParkingDataGenerator.id(level, space));
        }
      }
      for (Map.Entry<String, Object> item : ParkingDataGenerator.items(space).entrySet()) {
        out.writeStartElement(item.getKey());
        if (item.getValue() instanceof Point point) {
          out.writeAttribute("lat", XmlValueFormatter.of(point.lat()));
          out.writeAttribute("lon", XmlValueFormatter.of(point.lon()));
        }
        out.writeCharacters(XmlValueFormatter.of(item.getValue()));
        out.writeEndElement();
      }
      for (int level = 0; level < ParkingDataGenerator.LEVELS.size(); level++) {
        if (ParkingDataGenerator.opens(level, space + 1) || space + 1 == spaces.count()) {
          out.writeEndElement();
        }
      }
    }
    out.writeEndDocument();
    document = out.getDocumentNode();
  }

  XdmValue run(String query) {
    try {
      return compiler.evaluate(query, document);
    } catch (SaxonApiException e) {
      throw new IllegalStateException(e);
    }
  }

  List<String> ids(String query) {
    return run(query).stream().map(node -> ((XdmNode) node).attribute("id")).toList();
  }
}
