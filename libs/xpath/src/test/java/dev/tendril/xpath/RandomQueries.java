package dev.tendril.xpath;

import java.util.List;
import java.util.Random;

/** Random XPath, within what XPath 1.0 and Saxon's mode for it agree on. */
final class RandomQueries {
  static final List<String> IDS = List.of("", "1", "10", "2", "a", "B");

  private static final List<String> AXES =
      List.of(
          "child",
          "descendant",
          "descendant-or-self",
          "self",
          "parent",
          "parent",
          "ancestor",
          "ancestor-or-self",
          "following-sibling",
          "following-sibling",
          "preceding-sibling",
          "preceding-sibling",
          "following",
          "preceding");

  private final Random random;
  private final List<String> levels;

  RandomQueries(Random random, List<String> levels) {
    this.random = random;
    this.levels = levels;
  }

  String next() {
    return switch (random.nextInt(14)) {
      case 0 -> "count(%s)".formatted(nodes());
      case 1 -> "sum((%s)/descendant-or-self::price)".formatted(nodes());
      case 2 -> "string(%s)".formatted(nodes());
      case 3 -> "%s %s %s".formatted(nodes(), comparison(), nodes());
      case 4 -> "count(%s) %s count(%s)".formatted(nodes(), any("+", "-", "*"), nodes());
      case 5 -> "concat(name(%s), '/', boolean(%s))".formatted(nodes(), nodes());
      case 6 ->
          any(
              "string-length()",
              "count(*)",
              "count(//@*)",
              "/",
              "count(//text())",
              "//@id[. = '1']/..");
      default -> nodes();
    };
  }

  private String nodes() {
    return switch (random.nextInt(8)) {
      case 0 -> rooted(2) + " | " + rooted(1);
      case 1 -> "(%s | %s)[%s]".formatted(rooted(1), rooted(1), predicate(1));
      case 2 -> "(%s)[%s]/%s".formatted(rooted(1), predicate(1), step(1));
      default -> rooted(2);
    };
  }

  /** Mostly down the levels, as people write them, and then anywhere. */
  private String rooted(int nesting) {
    StringBuilder path = new StringBuilder();
    int depth = chance(2) ? levels.size() : 1 + random.nextInt(levels.size());
    boolean pinned = true;
    for (int i = 0; i < depth; i++) {
      boolean skip = i < depth - 1 && chance(8);
      i += skip ? 1 : 0;
      path.append(skip ? "//" : "/").append(chance(8) ? "*" : levels.get(i));
      boolean last = i == levels.size() - 1;
      pinned &= !chance(last ? 2 : 5);
      if (pinned) {
        path.append('[').append(ids(nesting)).append(']');
      }
      while (chance(last ? 2 : 8)) {
        path.append('[').append(predicate(nesting)).append(']');
      }
    }
    while (chance(3)) {
      path.append(chance(6) ? "//" : "/").append(step(nesting));
    }
    return path.toString();
  }

  private String ids(int nesting) {
    return switch (random.nextInt(8)) {
      case 0, 1, 2 -> "@id='%s' or '%s'=@id or @id='%s'".formatted(id(), id(), id());
      case 3 -> "(@id='%s' or @id='%s') and %s".formatted(id(), id(), predicate(nesting - 1));
      default -> "@id='%s'".formatted(id());
    };
  }

  private String step(int nesting) {
    if (chance(3)) {
      return any("..", "..", ".", "*", "@id", "@*", "price", "free", "text()", "node()");
    }
    String test = chance(2) ? any("*", "node()") : levels.get(random.nextInt(levels.size()));
    String step = AXES.get(random.nextInt(AXES.size())) + "::" + test;
    return chance(2) ? step : step + "[" + predicate(nesting - 1) + "]";
  }

  private String predicate(int nesting) {
    return switch (random.nextInt(nesting > 0 ? 17 : 9)) {
      case 0 -> any("1", "2", "last()", "last() - 1", "1.5", "count(*)", "number(price)");
      case 1 -> any("position() < 3", "position() mod 2 = 0", "position() = last()");
      case 2, 3 -> "free='%s'".formatted(any("yes", "no"));
      case 4, 5 -> "price %s %d".formatted(comparison(), random.nextInt(4));
      case 6 ->
          any("@stale", "not(@stale)", "note", "note = ''", "free | note = 'yes'", ". = 'yes'");
      case 7 ->
          any("contains(., 'yes')", "string-length() > 4", "starts-with(@id, '1')", ".//price > 1");
      case 8 -> "@id %s '%s'".formatted(any("=", "!="), id());
      case 9, 10 -> step(nesting);
      case 11 -> "count(%s) > %d".formatted(step(nesting), random.nextInt(3));
      case 12 -> "price %s %s/price".formatted(comparison(), step(nesting));
      case 13 -> "@id = %s/@id".formatted(rooted(nesting - 1));
      case 14 -> "not(%s)".formatted(predicate(nesting - 1));
      default ->
          "%s %s %s".formatted(predicate(nesting - 1), any("and", "or"), predicate(nesting - 1));
    };
  }

  String id() {
    return IDS.get(random.nextInt(IDS.size()));
  }

  private String comparison() {
    return any("=", "!=", "<", "<=", ">", ">=");
  }

  private String any(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private boolean chance(int oneIn) {
    return random.nextInt(oneIn) == 0;
  }
}
