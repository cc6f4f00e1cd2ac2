package dev.tendril.gateway.audit;

import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.time.Instant;
import org.hibernate.annotations.Formula;
import org.jspecify.annotations.Nullable;

/** One audited call. It holds no key name, which could identify a subject that is later deleted. */
@Entity
@Table(name = "audit")
class StoredAuditEntry {
  @Id
  @GeneratedValue(strategy = GenerationType.IDENTITY)
  private long id;

  private Instant time;
  private @Nullable String keyId;
  private String action;
  private @Nullable String target;
  private @Nullable Integer status;

  @Formula("(SELECT k.holder ->> 'name' FROM keys k WHERE k.id = key_id)")
  private @Nullable String keyName;

  @Formula("(SELECT k.holder ->> 'name' FROM keys k WHERE k.id = target AND action LIKE 'key.%')")
  private @Nullable String targetName;

  protected StoredAuditEntry() {}

  StoredAuditEntry(Instant time, @Nullable String keyId, AuditedAction action) {
    this.time = time;
    this.keyId = keyId;
    this.action = action.name();
    this.target = action.target();
  }

  long id() {
    return id;
  }

  /** Records the response status and, if the call created a key, that key's id. */
  void complete(int responseStatus, @Nullable String createdKeyId) {
    status = responseStatus;
    if (createdKeyId != null) {
      target = createdKeyId;
    }
  }

  AuditLog.Entry shown() {
    return new AuditLog.Entry(
        String.valueOf(id), time, keyId, keyName, action, target, targetName, status);
  }
}
