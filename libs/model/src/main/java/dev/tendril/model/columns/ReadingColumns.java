package dev.tendril.model.columns;

import dev.tendril.model.EpochMicros;
import dev.tendril.model.ItemValues;
import dev.tendril.model.Reading;
import dev.tendril.model.RelayMetadata;
import java.time.Instant;
import java.util.AbstractList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.RandomAccess;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An unchangeable list of readings, backed by their encoded bytes. Its size and time span cost
 * nothing. Any other question decodes the bytes into arrays, once. Threads may share it, and no
 * reading or value that it returns keeps the batch in memory.
 */
public final class ReadingColumns extends AbstractList<Reading> implements RandomAccess {
  public static final ReadingColumns EMPTY = builder().build();

  private final byte[] bytes;
  private final int size;
  private final int cells;
  private final int textCount;
  private final int columnCount;
  private final long earliest;
  private final long latest;
  private final int headerSize;

  /** Needs no lock: its fields are final, and threads that race to decode get equal results. */
  private @Nullable DecodedColumns decoded;

  private ReadingColumns(byte[] bytes) {
    VarintReader in = new VarintReader(bytes, 0);
    long format = in.unsigned();
    if (format != ReadingColumnsBuilder.FORMAT) {
      throw new IllegalArgumentException("A batch of readings has the unknown format " + format);
    }
    this.bytes = bytes;
    size = in.count();
    cells = in.count();
    textCount = in.count();
    columnCount = in.count();
    earliest = in.signed();
    latest = in.signed();
    headerSize = in.position();
  }

  public static ReadingColumnsBuilder builder() {
    return new ReadingColumnsBuilder();
  }

  /** Takes over the result of {@link #encoded}. */
  public static ReadingColumns decode(byte[] bytes) {
    return new ReadingColumns(bytes);
  }

  public static ReadingColumns of(List<Reading> readings) {
    if (readings instanceof ReadingColumns columns) {
      return columns;
    }
    ReadingColumnsBuilder builder = builder();
    readings.forEach(builder::add);
    return builder.build();
  }

  public static ReadingColumns concat(List<ReadingColumns> batches) {
    if (batches.size() == 1) {
      return batches.get(0);
    }
    ReadingColumnsBuilder builder = builder();
    for (ReadingColumns batch : batches) {
      for (int row = 0; row < batch.size; row++) {
        builder.add(batch, row);
      }
    }
    return builder.build();
  }

  /** Only the given rows. The result's bytes hold no trace of the others. */
  public ReadingColumns select(BitSet rows) {
    if (rows.nextClearBit(0) >= size) {
      return this;
    }
    ReadingColumnsBuilder builder = builder();
    rows.stream().forEach(row -> builder.add(this, row));
    return builder.build();
  }

  /** Respells the item names. No two items of one reading may get the same name. */
  public ReadingColumns renamed(UnaryOperator<String> spelling) {
    if (columns().stream().map(ItemColumn::name).allMatch(n -> n.equals(spelling.apply(n)))) {
      return this;
    }
    ReadingColumnsBuilder builder = builder();
    for (Reading reading : this) {
      Map<String, Object> items = new LinkedHashMap<>();
      reading.values().map().forEach((name, value) -> items.put(spelling.apply(name), value));
      builder.add(reading.with(new ItemValues(items)));
    }
    return builder.build();
  }

  /** The bytes themselves, not a copy: the caller must not change them. */
  public byte[] encoded() {
    return bytes;
  }

  /** Estimates the size in memory once decoded, in bytes, without decoding. */
  public long footprint() {
    return DecodedColumns.footprint(bytes.length, size, cells, textCount, columnCount);
  }

  @Override
  public int size() {
    return size;
  }

  /** The earliest time of a reading; 1970 in an empty batch. */
  public Instant earliest() {
    return EpochMicros.toInstant(earliest);
  }

  public Instant latest() {
    return EpochMicros.toInstant(latest);
  }

  @Override
  public Reading get(int row) {
    return new Reading(subject(row), time(row), identity(row), values(row), marks(row));
  }

  /** The distinct subject ids, in the order of their first rows. */
  public List<String> subjects() {
    return decoded().subjects;
  }

  /** The place of the row's subject in {@link #subjects}. */
  public int subjectIndex(int row) {
    return decoded().subjectIndexes[row];
  }

  public String subject(int row) {
    return subjects().get(subjectIndex(row));
  }

  public long timeMicros(int row) {
    return decoded().times[row];
  }

  public Instant time(int row) {
    return EpochMicros.toInstant(timeMicros(row));
  }

  public long identity(int row) {
    return decoded().identities[row];
  }

  /** What the agent that relayed the row's reading attached to it; null if none did. */
  public @Nullable RelayMetadata marks(int row) {
    return decoded().marks[row];
  }

  /** The row's items, in the order in which they were given. */
  public ItemValues values(int row) {
    return decoded().values(row);
  }

  /** One column for each pair of item name and type that occurs, in the order of first use. */
  public List<ItemColumn> columns() {
    return decoded().columns;
  }

  public int itemCount(int row) {
    return decoded().itemCount(row);
  }

  /** The column of one of the row's items, counted from 0 to below {@link #itemCount}. */
  public ItemColumn column(int row, int item) {
    return decoded().column(row, item);
  }

  /** Where {@link #column(int, int)} has that item's value. */
  public int indexInColumn(int row, int item) {
    return decoded().indexInColumn(row, item);
  }

  private DecodedColumns decoded() {
    DecodedColumns result = decoded;
    if (result == null) {
      result = new DecodedColumns(new VarintReader(bytes, headerSize), size, cells);
      decoded = result;
    }
    return result;
  }
}
