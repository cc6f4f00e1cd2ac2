package dev.tendril.lifelog.subjects;

import dev.tendril.api.Problem;
import dev.tendril.model.Caller;
import dev.tendril.model.Catalog;
import dev.tendril.model.Names;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectType;
import dev.tendril.platform.changes.ChangeLog;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * Turns the names in a path into what is stored, for a caller who may have it. The grant is checked
 * first, so a refusal says nothing of what exists.
 */
@Component
public final class Access {
  /** A stored subject, its type spelled as it is stored. */
  public record Found(long key, SubjectId id) {}

  private final ChangeLog log;
  private final JdbcClient db;

  Access(ChangeLog log, JdbcClient db) {
    this.log = log;
    this.db = db;
  }

  /** The catalog, once it is known to have the type and the caller to have its grant. */
  public Catalog readable(Caller caller, String type) {
    Catalog catalog = log.catalog();
    if (!caller.mayRead(type, catalog)) {
      throw Problem.forbidden("This key may not read type %s.".formatted(Names.excerpt(type)));
    }
    stored(type, catalog);
    return catalog;
  }

  public Found readable(Caller caller, String type, String id) {
    Catalog catalog = log.catalog();
    if (!caller.mayRead(new SubjectId(type, id), catalog)) {
      throw Problem.forbidden("This key may not read that subject.");
    }
    return find(new SubjectId(stored(type, catalog), Names.subjectId(id)));
  }

  /** The subject's name, whether or not anything is stored under it. */
  public SubjectId manageable(Caller caller, String type, String id) {
    if (!caller.mayManage(new SubjectId(type, id))) {
      throw Problem.forbidden(
          "This call needs an admin key, or the subject's own key with 'manageSelf'.");
    }
    return new SubjectId(stored(type, log.catalog()), Names.subjectId(id));
  }

  public Found find(SubjectId id) {
    return db.sql("SELECT key FROM subjects WHERE type = ? AND id = ?")
        .params(id.type(), id.id())
        .query((row, index) -> new Found(row.getLong(1), id))
        .optional()
        .orElseThrow(() -> Problem.missing("subject", id));
  }

  private static String stored(String type, Catalog catalog) {
    return catalog
        .type(type)
        .map(SubjectType::name)
        .orElseThrow(() -> Problem.missing("type", type));
  }
}
