package dev.tendril.dpl.sql;

import dev.tendril.dpl.eval.DplValueConverter;
import dev.tendril.dpl.plan.ArithmeticRules;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.DoubleFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBScalarFunctionBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Writes SUM so that it adds each number's {@link ArithmeticRules#decimal decimal form} exactly. An
 * ordinary number is added as two integers: its whole part, and its fraction. A tiny or huge one is
 * added as an integer of unlimited size, which is much slower.
 */
final class ExactSumSql {
  private static final String ORDINARY = "(abs(%1$s) BETWEEN 1e-11 AND 1e15 OR %1$s = 0)";

  /** The most decimals that an ordinary number has, and that any has. */
  private static final int FRACTION_SCALE = 27;

  private static final int FULL_SCALE = 340;

  private ExactSumSql() {}

  /** The sum of a column of integers that stand for numbers with {@code scale} decimals. */
  static String ofScaled(String column, int scale, boolean distinct, String over) {
    // Through text, the total is rounded only once, however large it is.
    return "(sum(%s%s)%s || 'e-%d')::DOUBLE"
        .formatted(distinct ? "DISTINCT " : "", column, over, scale);
  }

  /** {@code over} is empty for a group, and else the OVER clause of a sum that is not distinct. */
  static String of(String column, boolean distinct, String over) {
    String number = distinct ? "x" : column;
    UnaryOperator<String> sum =
        part ->
            distinct
                ? "list_sum(list_transform(list(DISTINCT %s), lambda x: %s))"
                    .formatted(column, part)
                : "sum(%s)%s".formatted(part, over);
    String ordinary = ORDINARY.formatted(number);
    return "dpl_total(%s::VARCHAR, %s::VARCHAR, %s::VARCHAR)"
        .formatted(
            sum.apply("CASE WHEN %s THEN trunc(%s)::BIGINT END".formatted(ordinary, number)),
            sum.apply(
                "CASE WHEN %1$s AND %2$s <> trunc(%2$s) THEN dpl_fraction(%2$s) END"
                    .formatted(ordinary, number)),
            sum.apply(
                "CASE WHEN NOT %s THEN dpl_digits(%s)::BIGNUM END".formatted(ordinary, number)));
  }

  static void register(Connection connection) throws SQLException {
    register(connection, "dpl_fraction", DuckDBColumnType.HUGEINT, ExactSumSql::fraction);
    register(connection, "dpl_digits", DuckDBColumnType.VARCHAR, ExactSumSql::digits);
    try (DuckDBScalarFunctionBuilder function = DuckDBFunctions.scalarFunction()) {
      function
          .withName("dpl_total")
          .withParameters(String.class, String.class, String.class)
          .withReturnType(DuckDBColumnType.DOUBLE)
          .withVectorizedFunction(
              (sums, results) -> {
                for (long row = 0; row < sums.rowCount(); row++) {
                  Double total =
                      total(
                          sums.vector(0).getString(row),
                          sums.vector(1).getString(row),
                          sums.vector(2).getString(row));
                  SqlValueFormat.write(results, row, total);
                }
              })
          .register(connection);
    }
  }

  /**
   * DuckDB may call a function for each value in a Parquet column's dictionary, whatever CASE and
   * WHERE say. So it must take any number, and NULL too.
   */
  private static void register(
      Connection connection, String name, DuckDBColumnType result, DoubleFunction<Object> part)
      throws SQLException {
    Function<@Nullable Double, @Nullable Object> orNull =
        number -> number == null || !Double.isFinite(number) ? null : part.apply(number);
    try (DuckDBScalarFunctionBuilder function = DuckDBFunctions.scalarFunction()) {
      function
          .withName(name)
          .withParameter(DuckDBColumnType.DOUBLE)
          .withReturnType(result)
          .withNullInNullOut()
          .withFunction(orNull)
          .register(connection);
    }
  }

  private static BigInteger fraction(double number) {
    BigDecimal exact = ArithmeticRules.decimal(number);
    BigDecimal whole = exact.setScale(0, RoundingMode.DOWN);
    return exact.subtract(whole).setScale(FRACTION_SCALE, RoundingMode.DOWN).unscaledValue();
  }

  private static String digits(double number) {
    return ArithmeticRules.decimal(number).movePointRight(FULL_SCALE).toPlainString();
  }

  private static @Nullable Double total(
      @Nullable String wholes, @Nullable String fractions, @Nullable String others) {
    if (wholes == null && others == null) {
      return null;
    }
    return DplValueConverter.sum(
        decimal(wholes, 0)
            .add(decimal(fractions, FRACTION_SCALE))
            .add(decimal(others, FULL_SCALE)));
  }

  private static BigDecimal decimal(@Nullable String digits, int scale) {
    return digits == null ? BigDecimal.ZERO : new BigDecimal(new BigInteger(digits), scale);
  }
}
