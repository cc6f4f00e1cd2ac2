package dev.tendril.dpl.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import com.google.common.collect.AbstractIterator;
import dev.tendril.api.ApiException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import org.duckdb.DuckDBColumnType;
import org.jspecify.annotations.Nullable;

/**
 * Rows in a temporary file, which are written once and then read by any number of scans. The file
 * has no name on disk, so a crash leaves nothing behind.
 */
final class RowSpool implements Iterable<@Nullable Object[]>, AutoCloseable {
  private static final int MOST_BYTES = 1 << 30;

  private final List<DuckDBColumnType> types;
  private final FileChannel file;
  private final DataOutputStream out;
  private final BitSet discarded = new BitSet();
  private int rows;

  RowSpool(List<DuckDBColumnType> types) {
    this.types = types;
    try {
      file =
          FileChannel.open(
              Files.createTempFile("tendril-rows", null), READ, WRITE, DELETE_ON_CLOSE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    out = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file), 1 << 16));
  }

  /** Takes a Long, Double, Boolean or String for each column, to match its type. */
  void add(List<@Nullable Object> cells) {
    try {
      for (Object cell : cells) {
        write(cell);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    rows++;
    if (out.size() > MOST_BYTES) {
      throw new ApiException(422, "A relation has more than 1 GB of rows. Narrow the query.");
    }
  }

  /** How many rows were added, including discarded ones. */
  int size() {
    return rows;
  }

  /** Takes back the rows that were added since {@link #size} was this. */
  void discardSince(int size) {
    discarded.set(size, rows);
  }

  @Override
  public Iterator<@Nullable Object[]> iterator() {
    var in = new DataInputStream(new BufferedInputStream(fromStart(), 1 << 16));
    return new AbstractIterator<>() {
      private int index;

      @Override
      protected @Nullable Object @Nullable [] computeNext() {
        while (index < rows) {
          @Nullable Object[] row = readRow(in);
          if (!discarded.get(index++)) {
            return row;
          }
        }
        return endOfData();
      }
    };
  }

  @Override
  public void close() {
    try {
      file.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void write(@Nullable Object cell) throws IOException {
    out.writeBoolean(cell != null);
    if (cell instanceof Long whole) {
      out.writeLong(whole);
    } else if (cell instanceof Double number) {
      out.writeDouble(number);
    } else if (cell instanceof Boolean truth) {
      out.writeBoolean(truth);
    } else if (cell instanceof String text) {
      byte[] bytes = text.getBytes(UTF_8);
      out.writeInt(bytes.length);
      out.write(bytes);
    }
  }

  private @Nullable Object[] readRow(DataInputStream in) {
    @Nullable Object[] row = new Object[types.size()];
    try {
      for (int column = 0; column < row.length; column++) {
        row[column] = in.readBoolean() ? read(in, types.get(column)) : null;
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return row;
  }

  private static Object read(DataInputStream in, DuckDBColumnType type) throws IOException {
    return switch (type) {
      case BIGINT -> in.readLong();
      case DOUBLE -> in.readDouble();
      case BOOLEAN -> in.readBoolean();
      default -> new String(in.readNBytes(in.readInt()), UTF_8);
    };
  }

  /** Scans may run at once, so each keeps a position of its own. */
  private InputStream fromStart() {
    return new InputStream() {
      private long position;

      @Override
      public int read(byte[] bytes, int offset, int length) throws IOException {
        out.flush();
        int count = file.read(ByteBuffer.wrap(bytes, offset, length), position);
        position += Math.max(0, count);
        return count;
      }

      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
      }
    };
  }
}
