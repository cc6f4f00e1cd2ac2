package dev.tendril.gateway.keys;

import dev.tendril.model.ApiCaller;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.time.Instant;
import org.hibernate.annotations.JdbcTypeCode;
import org.hibernate.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** An API key, with only the hash of its secret. A revoked key keeps its row. */
@Entity
@Table(name = "keys")
public class StoredApiKey {
  @Id private String id;
  private String hash;
  @Column private String owner;

  @JdbcTypeCode(SqlTypes.JSON)
  @Column(updatable = false)
  private ApiCaller holder;

  @Column private @Nullable String issuer;
  private Instant created;
  @Column private boolean revoked;

  /** Whether a sign-in link made the key. Only such a key may revoke itself. */
  private boolean linked;

  protected StoredApiKey() {}

  StoredApiKey(
      ApiCaller holder, String hash, @Nullable String issuer, Instant created, boolean linked) {
    this.id = holder.id();
    this.hash = hash;
    this.owner = holder.owner();
    this.holder = holder;
    this.issuer = issuer;
    this.created = created;
    this.linked = linked;
  }

  ApiCaller holder() {
    return holder;
  }

  String hash() {
    return hash;
  }

  Instant created() {
    return created;
  }

  boolean linked() {
    return linked;
  }

  boolean issuedBy(ApiCaller caller) {
    return caller.id().equals(issuer);
  }

  void rotate(String newHash) {
    hash = newHash;
  }

  void revoke() {
    revoked = true;
  }

  /** Gives the key a new secret, and makes the key valid again if it was revoked. */
  void reissue(String newHash, Instant now) {
    hash = newHash;
    created = now;
    revoked = false;
  }
}
