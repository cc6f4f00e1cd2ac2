package dev.tendril.view.views;

import dev.tendril.api.ApiException;
import dev.tendril.api.Page;
import dev.tendril.api.PagingParams;
import dev.tendril.api.Webhook;
import dev.tendril.history.LifelogReader;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.BadInputException;
import dev.tendril.model.NameRules;
import dev.tendril.model.TypeCatalog;
import dev.tendril.platform.persistence.LockedTransactions;
import dev.tendril.view.aggregation.CompiledViewQuery;
import dev.tendril.view.maintenance.ViewMaintainer;
import dev.tendril.view.maintenance.ViewUpdateThreadRunner;
import dev.tendril.view.pushes.ViewWebhookRepository;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Stores view definitions, and reads them within the caller's grants. */
@Component
final class ViewService {
  /** The number of views is limited because each needs a thread. */
  private static final int MOST = 500;

  private final ViewRepository views;
  private final LockedTransactions transaction;
  private final LifelogReader log;
  private final ViewMaintainer maintainer;
  private final ViewUpdateThreadRunner followers;
  private final ViewWebhookRepository pushes;

  ViewService(
      ViewRepository views,
      LockedTransactions transaction,
      LifelogReader log,
      ViewMaintainer maintainer,
      ViewUpdateThreadRunner followers,
      ViewWebhookRepository pushes) {
    this.views = views;
    this.transaction = transaction;
    this.log = log;
    this.maintainer = maintainer;
    this.followers = followers;
    this.pushes = pushes;
  }

  /** Saves the view and computes its rows. If this instance dies, another computes them. */
  void define(String name, String query, boolean keep, @Nullable Webhook webhook) {
    CompiledViewQuery compiled = new CompiledViewQuery(query, log.catalog());
    if (keep && !compiled.overHistory()) {
      throw new BadInputException(
          "'keep' is for a view of readings. Write FROM HISTORY(%s).".formatted(compiled.type()));
    }
    String type = compiled.type();
    // Readings that have expired so far belong to the definition that was then in force.
    find(name)
        .filter(view -> keep || view.keep())
        .ifPresent(view -> maintainer.catchUp(view.key()));
    long key = transaction.call("view " + name, () -> save(name, query, type, keep, webhook));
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

  private long save(
      String name, String query, String type, boolean keep, @Nullable Webhook webhook) {
    StoredView view =
        views
            .findLockedByName(name)
            .orElseGet(() -> transaction.call("views", () -> create(name, query, type)));
    if (!(keep && query.equals(view.query())) && maintainer.holdsExpired(view.key())) {
      throw ApiException.conflict(
          ("View '%s' keeps readings that have expired, which would be lost with another query or"
                  + " without \"keep\": true. Use a new name, or delete the view first.")
              .formatted(name));
    }
    view.redefine(query, type, keep);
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
