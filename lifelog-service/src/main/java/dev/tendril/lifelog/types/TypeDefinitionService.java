package dev.tendril.lifelog.types;

import dev.tendril.api.ApiException;
import dev.tendril.lifelog.journal.LifelogWriter;
import dev.tendril.lifelog.sources.SourceDefinitionMirror;
import dev.tendril.model.NameRules;
import dev.tendril.model.ReadingSource;
import dev.tendril.model.SubjectType;
import dev.tendril.model.TypeCatalog;
import dev.tendril.platform.LeasedCache;
import org.springframework.stereotype.Component;

/** Creates, changes and deletes subject types, under a lock that keeps out writes of readings. */
@Component
final class TypeDefinitionService {
  private final LifelogWriter lifelog;
  private final SourceDefinitionMirror sources;
  private final TypeRepository types;

  TypeDefinitionService(
      LifelogWriter lifelog, SourceDefinitionMirror sources, TypeRepository types) {
    this.lifelog = lifelog;
    this.sources = sources;
    this.types = types;
  }

  SubjectType obtain(String name) {
    NameRules.type(name);
    return lifelog.write(tx -> tx.types().getOrCreate(name));
  }

  void define(String name, TypeRequest request) {
    NameRules.type(name);
    lifelog.write(
        tx -> {
          SubjectType type = request.resolve(tx.types().getOrCreate(name), tx.types().catalog());
          types.findById(type.name()).orElseThrow().redefine(type);
          tx.types().invalidate();
          return type;
        });
    LeasedCache.awaitLeaseExpiry();
  }

  void delete(String name) {
    sources.refresh();
    lifelog.write(
        tx -> {
          TypeCatalog catalog = tx.types().catalog();
          String type =
              catalog.type(name).orElseThrow(() -> ApiException.missing("type", name)).name();
          refuseIf(catalog.family(type).size() > 1, type, "has subtypes. Delete them first");
          var fed = sources.all().stream().map(ReadingSource::type);
          refuseIf(fed.anyMatch(type::equalsIgnoreCase), type, "has a source. Delete that first");
          refuseIf(types.hasSubjects(type), type, "has subjects. Purge them first");
          tx.types().invalidate();
          types.deleteById(type);
          return type;
        });
    LeasedCache.awaitLeaseExpiry();
  }

  private static void refuseIf(boolean inUse, String type, String why) {
    if (inUse) {
      throw ApiException.conflict("Type %s %s.".formatted(type, why));
    }
  }
}
