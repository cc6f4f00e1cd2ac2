package dev.tendril.xpath.language;

import dev.tendril.model.Point;
import dev.tendril.xpath.tree.SubjectLeaf;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.DoubleUnaryOperator;
import org.jaxen.Context;
import org.jaxen.Function;
import org.jaxen.FunctionContext;
import org.jaxen.expr.FunctionCallExpr;
import org.jaxen.function.BooleanFunction;
import org.jaxen.function.ConcatFunction;
import org.jaxen.function.ContainsFunction;
import org.jaxen.function.CountFunction;
import org.jaxen.function.FalseFunction;
import org.jaxen.function.LastFunction;
import org.jaxen.function.NormalizeSpaceFunction;
import org.jaxen.function.NotFunction;
import org.jaxen.function.PositionFunction;
import org.jaxen.function.StartsWithFunction;
import org.jaxen.function.StringLengthFunction;
import org.jaxen.function.SubstringAfterFunction;
import org.jaxen.function.SubstringBeforeFunction;
import org.jaxen.function.TranslateFunction;
import org.jaxen.function.TrueFunction;
import org.jspecify.annotations.Nullable;

/** The available functions: those of XPath 1.0, and {@code distance}. */
final class XPathFunctions {
  /** A function, and how many arguments it takes. */
  record Definition(int least, int most, Function body) {}

  /** Limits the character comparisons of one text search, which the deadline cannot interrupt. */
  private static final long LONGEST_SEARCH = 2_000_000_000L;

  private static final Set<String> GIVE_NUMBERS =
      Set.of(
          "last position count string-length number sum floor ceiling round distance".split(" "));
  private static final Set<String> TAKE_NODES =
      Set.of("count", "sum", "name", "local-name", "namespace-uri");
  private static final Set<String> READ_CONTEXT =
      Set.of("string", "string-length", "normalize-space", "number");

  private static final Map<String, Definition> ALL = new TreeMap<>();

  // Jaxen's extensions are left out, because one of them, document(), reads files and URLs.
  static {
    define("last", 0, 0, new LastFunction());
    define("position", 0, 0, new PositionFunction());
    define("count", 1, 1, new CountFunction());
    // id() and lang() never match, because the document has no DTD and no xml:lang.
    define("id", 1, 1, (context, arguments) -> List.of());
    define("lang", 1, 1, (context, arguments) -> false);
    define("name", 0, 1, XPathFunctions::name);
    define("local-name", 0, 1, XPathFunctions::name);
    define("namespace-uri", 0, 1, (context, arguments) -> "");
    define("string", 0, 1, XPathFunctions::string);
    define("concat", 2, 100, onText(new ConcatFunction()));
    define("starts-with", 2, 2, onText(new StartsWithFunction()));
    define("contains", 2, 2, onText(searching(new ContainsFunction())));
    define("substring-before", 2, 2, onText(searching(new SubstringBeforeFunction())));
    define("substring-after", 2, 2, onText(searching(new SubstringAfterFunction())));
    define("substring", 2, 3, XPathFunctions::substring);
    define("string-length", 0, 1, onText(new StringLengthFunction()));
    define("normalize-space", 0, 1, onText(new NormalizeSpaceFunction()));
    define("translate", 3, 3, onText(new TranslateFunction()));
    define("boolean", 1, 1, new BooleanFunction());
    define("not", 1, 1, new NotFunction());
    define("true", 0, 0, new TrueFunction());
    define("false", 0, 0, new FalseFunction());
    define("number", 0, 1, onNumber(number -> number));
    define("floor", 1, 1, onNumber(Math::floor));
    define("ceiling", 1, 1, onNumber(Math::ceil));
    define("round", 1, 1, onNumber(XPathNumberConverter::round));
    define("sum", 1, 1, XPathFunctions::sum);
    define("distance", 2, 2, XPathFunctions::distance);
  }

  static final FunctionContext CONTEXT =
      (namespace, prefix, name) -> Objects.requireNonNull(find(name)).body();

  private XPathFunctions() {}

  static @Nullable Definition find(String name) {
    return ALL.get(name);
  }

  static boolean givesNumber(String name) {
    return GIVE_NUMBERS.contains(name);
  }

  static boolean takesNodes(String name) {
    return TAKE_NODES.contains(name);
  }

  /** Whether the call reads the string value of the context node. */
  static boolean readsContext(FunctionCallExpr call) {
    return call.getParameters().isEmpty() && READ_CONTEXT.contains(call.getFunctionName());
  }

  private static void define(String name, int least, int most, Function body) {
    ALL.put(name, new Definition(least, most, body));
  }

  /** Wraps a string function, to count its input and output against the query's text limit. */
  private static Function onText(Function body) {
    return (context, arguments) -> {
      XPathEvalContext run = XPathEvalContext.of(context);
      List<String> texts = new ArrayList<>();
      for (Object argument : arguments) {
        texts.add(text(argument, run));
      }
      run.budget.checkText(texts.stream().mapToLong(String::length).sum());
      Object result = body.call(context, texts.isEmpty() ? List.of(string(context, texts)) : texts);
      if (result instanceof String made) {
        run.budget.chargeText(made.length());
      }
      return result;
    };
  }

  private static String text(Object value, XPathEvalContext run) {
    String text = run.string(value);
    run.budget.spend(1 + text.length() / 16);
    return text;
  }

  private static Function searching(Function body) {
    return (context, arguments) -> {
      long within = ((String) arguments.get(0)).length();
      long sought = ((String) arguments.get(1)).length();
      if ((within - sought) * sought > LONGEST_SEARCH) {
        throw XPathLimitException.past("2,000,000,000 steps in one search of text");
      }
      return body.call(context, arguments);
    };
  }

  private static Function onNumber(DoubleUnaryOperator body) {
    return (context, arguments) ->
        body.applyAsDouble(
            XPathNumberConverter.of(first(context, arguments), XPathEvalContext.of(context)));
  }

  /** The first argument, which defaults to the context node. */
  private static Object first(Context context, List<?> arguments) {
    return arguments.isEmpty() ? context.getNodeSet() : arguments.get(0);
  }

  private static String string(Context context, List<?> arguments) {
    return XPathEvalContext.of(context).string(first(context, arguments));
  }

  private static String name(Context context, List<?> arguments) {
    List<XPathNode> nodes = XPathEvalContext.nodes(first(context, arguments));
    return nodes.isEmpty() ? "" : nodes.get(0).name(XPathEvalContext.of(context).levels);
  }

  private static Object sum(Context context, List<?> arguments) {
    double sum = 0;
    for (XPathNode node : XPathEvalContext.nodes(arguments.get(0))) {
      sum += XPathNumberConverter.of(node, XPathEvalContext.of(context));
    }
    return sum;
  }

  /** XPath's substring(). Jaxen's overflows on an infinite length and miscounts U+E000 and up. */
  private static Object substring(Context context, List<?> arguments) {
    XPathEvalContext run = XPathEvalContext.of(context);
    String text = text(arguments.get(0), run);
    double start = XPathNumberConverter.round(XPathNumberConverter.of(arguments.get(1), run));
    double end =
        arguments.size() == 2
            ? Double.POSITIVE_INFINITY
            : start + XPathNumberConverter.round(XPathNumberConverter.of(arguments.get(2), run));
    double from = Math.max(start - 1, 0);
    double to = Math.min(end - 1, text.codePointCount(0, text.length()));
    return from < to
        ? text.substring(
            text.offsetByCodePoints(0, (int) from), text.offsetByCodePoints(0, (int) to))
        : "";
  }

  private static Object distance(Context context, List<?> arguments) {
    double lat = XPathNumberConverter.of(arguments.get(0), XPathEvalContext.of(context));
    double lon = XPathNumberConverter.of(arguments.get(1), XPathEvalContext.of(context));
    XPathNode node = XPathEvalContext.nodes(context.getNodeSet()).get(0);
    Point location = node.part() instanceof SubjectLeaf subject ? subject.location() : null;
    return location != null && Math.abs(lat) <= 90 && Math.abs(lon) <= 180
        ? location.distanceTo(new Point(lat, lon))
        : Double.NaN;
  }
}
