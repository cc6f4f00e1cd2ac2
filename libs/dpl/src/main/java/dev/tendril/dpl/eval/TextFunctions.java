package dev.tendril.dpl.eval;

import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/** DPL's text functions. They count code points, so surrogate pairs stay whole. */
final class TextFunctions {
  /** CONCAT and REPLACE return NULL rather than build a text longer than this. */
  private static final int LONGEST = 1_000_000;

  /** LIKE and REPLACE return NULL if text length times pattern length exceeds this. */
  private static final long LONGEST_SEARCH = 200_000_000;

  private TextFunctions() {}

  static int length(String text) {
    return text.codePointCount(0, text.length());
  }

  static String map(String text, IntUnaryOperator mapping) {
    StringBuilder mapped = new StringBuilder(text.length());
    text.codePoints().map(mapping).forEach(mapped::appendCodePoint);
    return mapped.toString();
  }

  static String trim(String text) {
    int start = 0;
    int end = text.length();
    while (start < end && text.charAt(start) == ' ') {
      start++;
    }
    while (start < end && text.charAt(end - 1) == ' ') {
      end--;
    }
    return text.substring(start, end);
  }

  /** Evaluates LIKE. It backtracks only to the last {@code %}, to avoid exponential time. */
  static @Nullable Boolean like(String text, String pattern) {
    if (tooLongToSearch(text, pattern)) {
      return null;
    }
    int[] have = text.codePoints().toArray();
    int[] want = pattern.codePoints().toArray();
    int i = 0;
    int j = 0;
    int wildcard = -1;
    int resume = 0;
    while (i < have.length) {
      if (j < want.length && want[j] == '%') {
        wildcard = j++;
        resume = i;
      } else if (j < want.length && (want[j] == '_' || want[j] == have[i])) {
        i++;
        j++;
      } else if (wildcard >= 0) {
        j = wildcard + 1;
        i = ++resume;
      } else {
        return false;
      }
    }
    return Arrays.stream(want, j, want.length).allMatch(rest -> rest == '%');
  }

  private static boolean tooLongToSearch(String text, String sought) {
    return (long) length(text) * length(sought) > LONGEST_SEARCH;
  }

  static ExprEvaluator concatenation(ExprEvaluator[] in) {
    return frame -> {
      StringBuilder joined = new StringBuilder();
      int length = 0;
      for (ExprEvaluator each : in) {
        if (!(each.value(frame) instanceof String text)) {
          return null;
        }
        length += length(text);
        if (length > LONGEST) {
          return null;
        }
        joined.append(text);
      }
      return joined.toString();
    };
  }

  static ExprEvaluator substring(ExprEvaluator[] in) {
    ExprEvaluator length = in.length > 2 ? in[2] : frame -> 1e9;
    return frame -> {
      if (!(in[0].value(frame) instanceof String text
          && in[1].value(frame) instanceof Double start
          && length.value(frame) instanceof Double count
          && Math.abs(start) < 1e8
          && count > -1
          && count < 2e9)) {
        return null;
      }
      long size = length(text);
      long from = Math.min(size, Math.max(0, start.longValue() - 1));
      long to = Math.min(size, Math.max(from, start.longValue() - 1 + count.longValue()));
      return text.substring(
          text.offsetByCodePoints(0, (int) from), text.offsetByCodePoints(0, (int) to));
    };
  }

  static ExprEvaluator replacement(ExprEvaluator[] in) {
    return frame -> {
      if (!(in[0].value(frame) instanceof String text
          && in[1].value(frame) instanceof String from
          && in[2].value(frame) instanceof String to)) {
        return null;
      }
      if (tooLongToSearch(text, from)
          || (length(to) > length(from) && (long) length(text) * length(to) > LONGEST)) {
        return null;
      }
      return from.isEmpty() ? text : text.replace(from, to);
    };
  }
}
