package dev.tendril.lifelog.subjects;

import dev.tendril.api.ApiException;
import dev.tendril.history.LifelogReader;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.NameRules;
import dev.tendril.model.SubjectId;
import dev.tendril.model.TypeCatalog;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * Checks a caller's access to the type or subject in a URL path, then looks it up. The check comes
 * first, so a refusal does not reveal what exists.
 */
@Component
public final class SubjectAccessChecker {
  /** A subject's primary key, and its id with the stored spelling of its type. */
  public record ResolvedSubject(long key, SubjectId id) {}

  private final LifelogReader log;
  private final JdbcClient db;

  SubjectAccessChecker(LifelogReader log, JdbcClient db) {
    this.log = log;
    this.db = db;
  }

  /** Returns the catalog, or throws if the caller may not read the type or it does not exist. */
  public TypeCatalog readable(ApiCaller caller, String type) {
    TypeCatalog catalog = log.catalog();
    if (!caller.mayRead(type, catalog)) {
      throw ApiException.forbidden(
          "This key may not read type %s.".formatted(NameRules.excerpt(type)));
    }
    stored(type, catalog);
    return catalog;
  }

  public ResolvedSubject readable(ApiCaller caller, String type, String id) {
    TypeCatalog catalog = log.catalog();
    if (!caller.mayRead(new SubjectId(type, id), catalog)) {
      throw ApiException.forbidden("This key may not read that subject.");
    }
    return find(new SubjectId(stored(type, catalog), NameRules.subjectId(id)));
  }

  /** Returns the subject's id if the caller may change its data. The subject need not exist. */
  public SubjectId manageable(ApiCaller caller, String type, String id) {
    if (!caller.mayManage(new SubjectId(type, id))) {
      throw ApiException.forbidden(
          "This call needs an admin key, or the subject's own key with 'manageSelf'.");
    }
    return new SubjectId(stored(type, log.catalog()), NameRules.subjectId(id));
  }

  public ResolvedSubject find(SubjectId id) {
    return db.sql("SELECT key FROM subjects WHERE type = ? AND id = ?")
        .params(id.type(), id.id())
        .query((row, index) -> new ResolvedSubject(row.getLong(1), id))
        .optional()
        .orElseThrow(() -> ApiException.missing("subject", id));
  }

  private static String stored(String type, TypeCatalog catalog) {
    return catalog.type(type).orElseThrow(() -> ApiException.missing("type", type)).name();
  }
}
