package dev.tendril.view.views;

import dev.tendril.model.ApiCaller;
import dev.tendril.model.TypeCatalog;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A view's definition and state. The task that maintains its rows updates the state by SQL. */
@Entity
@Table(name = "views")
class StoredView {
  @Id
  @GeneratedValue(strategy = GenerationType.IDENTITY)
  private long key;

  private String name;
  private String query;

  /** Whether it goes on counting readings that retention has deleted. */
  private boolean keep;

  /** The subject type that the query names. */
  private String type;

  /** The number of the last change log entry that the view's rows reflect. */
  @Column(updatable = false)
  private long number;

  /** The subject types of the stored rows. A new query changes them only at the rebuild. */
  @Column(insertable = false, updatable = false)
  private List<String> types = List.of();

  @Column(insertable = false, updatable = false)
  private @Nullable String basis;

  @Column(insertable = false, updatable = false)
  private @Nullable String problem;

  protected StoredView() {}

  StoredView(String name, String query, String type, long number) {
    this.name = name;
    this.number = number;
    redefine(query, type, false);
  }

  final void redefine(String newQuery, String newType, boolean keeps) {
    keep = keeps;
    query = newQuery;
    type = newType;
  }

  long key() {
    return key;
  }

  String name() {
    return name;
  }

  String query() {
    return query;
  }

  boolean keep() {
    return keep;
  }

  boolean filled() {
    return basis != null;
  }

  @Nullable String basis() {
    return basis;
  }

  @Nullable String problem() {
    return problem;
  }

  List<String> types() {
    return types;
  }

  boolean readableBy(ApiCaller caller, TypeCatalog catalog) {
    return caller.mayRead(type, catalog)
        && types.stream().allMatch(each -> caller.mayRead(each, catalog));
  }
}
