package dev.tendril.gateway.sites;

import dev.tendril.model.JsonMappers;
import dev.tendril.model.Sha256;
import dev.tendril.model.SiteCharter;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.time.Instant;
import java.util.Optional;

/** A site's certificate authority, and the version of its charter (its keys and definitions). */
@Entity
@Table(name = "sites")
class StoredSite {
  @Id private String name;
  private byte[] certificate;
  private byte[] privateKey;
  private long edition;

  /** The hash of the charter's content when its edition (version number) was assigned. */
  private String digest = "";

  protected StoredSite() {}

  StoredSite(String name, SiteCertificateAuthority authority) {
    this.name = name;
    this.certificate = authority.certificate();
    this.privateKey = authority.privateKey();
  }

  String name() {
    return name;
  }

  SiteCertificateAuthority authority() {
    return new SiteCertificateAuthority(certificate, privateKey);
  }

  /** Renews a certificate that was made without key identifiers. */
  SiteCertificateAuthority upgradeAuthority() {
    authority().withKeyIdentifiers().ifPresent(renewed -> certificate = renewed.certificate());
    return authority();
  }

  /** Returns the charter with the stored edition number, or empty if its content has changed. */
  Optional<SiteCharter> ifUnchanged(SiteCharter charter) {
    boolean unchanged = digest.equals(digestOf(charter));
    return unchanged ? Optional.of(charter.numbered(edition)) : Optional.empty();
  }

  /** Sets the charter's edition. New editions are timestamps, so they grow after a restore too. */
  SiteCharter number(SiteCharter charter, Instant now) {
    if (ifUnchanged(charter).isEmpty()) {
      digest = digestOf(charter);
      edition = Math.max(edition + 1, now.toEpochMilli());
    }
    return charter.numbered(edition);
  }

  private static String digestOf(SiteCharter charter) {
    return Sha256.hex(JsonMappers.TEXT.writeValueAsString(charter));
  }
}
