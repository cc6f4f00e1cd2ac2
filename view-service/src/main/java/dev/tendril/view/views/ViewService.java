package dev.tendril.view.views;

import dev.tendril.api.ApiException;
import dev.tendril.api.Page;
import dev.tendril.api.PagingParams;
import dev.tendril.api.Webhook;
import dev.tendril.history.LifelogReader;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.NameRules;
import dev.tendril.model.TypeCatalog;
import dev.tendril.platform.persistence.LockedTransactions;
import dev.tendril.view.aggregation.CompiledViewQuery;
import dev.tendril.view.maintenance.ViewMaintainer;
import dev.tendril.view.maintenance.ViewUpdateThreadRunner;
import dev.tendril.view.pushes.ViewWebhookRepository;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import tools.jackson.core.type.TypeReference;

/** Stores view definitions, and reads views and their rows within the caller's grants. */
@Component
final class ViewService {
  private record SortedRow(String position, Map<String, Object> row) {}

  private static final TypeReference<Map<String, Object>> ROW = new TypeReference<>() {};

  /** The number of views is limited because each needs a thread. */
  private static final int MOST = 500;

  private final ViewRepository views;
  private final JdbcClient db;
  private final LockedTransactions transaction;
  private final LifelogReader log;
  private final ViewMaintainer maintainer;
  private final ViewUpdateThreadRunner followers;
  private final ViewWebhookRepository pushes;

  ViewService(
      ViewRepository views,
      JdbcClient db,
      LockedTransactions transaction,
      LifelogReader log,
      ViewMaintainer maintainer,
      ViewUpdateThreadRunner followers,
      ViewWebhookRepository pushes) {
    this.views = views;
    this.db = db;
    this.transaction = transaction;
    this.log = log;
    this.maintainer = maintainer;
    this.followers = followers;
    this.pushes = pushes;
  }

  /** Saves the view and computes its rows. If this instance dies, another computes them. */
  void define(String name, String query, @Nullable Webhook webhook) {
    String type = new CompiledViewQuery(query, log.catalog()).type();
    long key = transaction.call("view " + name, () -> save(name, query, type, webhook));
    followers.viewsChanged();
    maintainer.catchUp(key);
  }

  void delete(String name) {
    transaction.run(
        "view " + NameRules.definition("view", name),
        () -> {
          StoredView view =
              views.findLockedByName(name).orElseThrow(() -> ApiException.missing("view", name));
          views.delete(view);
          views.flush();
          pushes.set(view.key(), null);
          maintainer.discard(view.key());
        });
    followers.viewsChanged();
  }

  Optional<StoredView> find(String name) {
    return views.findByName(NameRules.definition("view", name));
  }

  StoredView get(String name, ApiCaller caller) {
    StoredView view = find(name).orElseThrow(() -> ApiException.missing("view", name));
    if (!caller.admin() && !view.readableBy(caller, log.catalog())) {
      throw ApiException.forbidden(
          "View '%s' is over a type that this key may not read.".formatted(name));
    }
    return view;
  }

  Page<StoredView> list(ApiCaller caller, PagingParams paging) {
    TypeCatalog catalog = log.catalog();
    return paging.page(
        views.findByNameGreaterThanOrderByName(paging.after()).stream()
            .filter(view -> view.readableBy(caller, catalog))
            .toList(),
        StoredView::name);
  }

  Page<Map<String, Object>> rows(String name, ApiCaller caller, PagingParams paging) {
    HexFormat hex = HexFormat.of();
    byte[] after = paging.after(hex::parseHex).orElse(new byte[0]);
    // Use one snapshot, so that the rows belong to the definition whose grants were checked.
    return log.snapshot(
        snapshot -> {
          StoredView view = get(name, caller);
          if (view.problem() != null) {
            throw ApiException.conflict("View '%s' has failed. %s".formatted(name, view.problem()));
          }
          if (!view.filled()) {
            throw new ApiException(
                503, "View '%s' is being filled. Try again shortly.".formatted(name));
          }
          List<SortedRow> rows =
              db.sql(
                      "SELECT position, output FROM groups WHERE view = ? AND position > ? ORDER BY position LIMIT ?")
                  .params(view.key(), after, paging.fetch())
                  .query(
                      (row, index) ->
                          new SortedRow(
                              hex.formatHex(row.getBytes(1)),
                              JsonMappers.TEXT.readValue(row.getString(2), ROW)))
                  .list();
          return paging.page(rows, SortedRow::position).map(SortedRow::row);
        });
  }

  private long save(String name, String query, String type, @Nullable Webhook webhook) {
    StoredView view =
        views
            .findLockedByName(name)
            .orElseGet(() -> transaction.call("views", () -> create(name, query, type)));
    view.redefine(query, type);
    pushes.set(view.key(), webhook);
    return view.key();
  }

  private StoredView create(String name, String query, String type) {
    if (views.count() >= MOST) {
      throw ApiException.conflict(
          "There are %d views, which is the most. Delete one.".formatted(MOST));
    }
    return views.saveAndFlush(new StoredView(name, query, type, log.head()));
  }
}
