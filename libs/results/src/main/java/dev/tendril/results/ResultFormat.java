package dev.tendril.results;

import dev.tendril.model.BadInputException;
import dev.tendril.model.NameRules;
import java.util.Comparator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.InvalidMediaTypeException;
import org.springframework.http.MediaType;

/** The formats in which rows can be had. JSON is the API's usual answer, and the rest are files. */
public enum ResultFormat {
  JSON("application/json"),
  CSV("text/csv;charset=UTF-8"),
  GEOJSON("application/geo+json"),
  PARQUET("application/vnd.apache.parquet");

  public static final String CHOICES = "json, csv, geojson or parquet";

  final String contentType;

  ResultFormat(String contentType) {
    this.contentType = contentType;
  }

  /** The format that is named, or else the one that the Accept header prefers, or else JSON. */
  public static ResultFormat choose(@Nullable String name, String accept) {
    if (name != null) {
      return NameRules.oneOf(values(), name, "a format", CHOICES);
    }
    try {
      return MediaType.parseMediaTypes(accept).stream()
          .filter(type -> type.getQualityValue() > 0)
          .sorted(
              Comparator.comparingDouble(MediaType::getQualityValue)
                  .reversed()
                  .thenComparing(MediaType::isWildcardType))
          .flatMap(
              type ->
                  Stream.of(values())
                      .filter(format -> type.includes(MediaType.valueOf(format.contentType))))
          .findFirst()
          .orElse(JSON);
    } catch (InvalidMediaTypeException e) {
      throw new BadInputException("The Accept header is not a list of media types.");
    }
  }
}
