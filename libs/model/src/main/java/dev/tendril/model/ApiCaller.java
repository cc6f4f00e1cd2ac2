package dev.tendril.model;

import com.fasterxml.jackson.annotation.JsonCreator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The authenticated holder of an API key, with the key's role and grants.
 *
 * @param id the key's id, which is not secret
 * @param frames the sources whose camera frames the caller may request
 */
public record ApiCaller(
    String id,
    String name,
    KeyRole role,
    @Nullable SubjectId subject,
    @Nullable String site,
    List<String> sources,
    List<String> types,
    List<String> services,
    boolean manageSelf,
    List<String> frames) {

  @JsonCreator
  public ApiCaller {
    frames = Objects.requireNonNullElse(frames, List.of());
  }

  /** Creates a caller with no access to camera frames. */
  public ApiCaller(
      String id,
      String name,
      KeyRole role,
      @Nullable SubjectId subject,
      @Nullable String site,
      List<String> sources,
      List<String> types,
      List<String> services,
      boolean manageSelf) {
    this(id, name, role, subject, site, sources, types, services, manageSelf, List.of());
  }

  /** The prefix of {@link #home} for a key with no site. No real site's name contains it. */
  public static final String NO_SITE_PREFIX = "~";

  /** The identity that one of the hub's services uses to call another. */
  public static ApiCaller service(String name) {
    return new ApiCaller(
        name, name, KeyRole.SERVICE, null, null, List.of(), List.of(), List.of(), false);
  }

  /** The {@link #owner} string of every key that is bound to this subject. */
  public static String ownerOf(SubjectId subject) {
    return NameRules.fold(subject.type()) + "/" + subject.id();
  }

  /** The name that owns this caller's uploads and subscriptions: its subject, or else its key. */
  public String owner() {
    return subject == null ? "key:" + id : ownerOf(subject);
  }

  /** The caller's display name: its subject, or else the key's name. */
  public String label() {
    return subject == null ? name : subject.toString();
  }

  /** The key's site. A key with no site gets a private site name that no other key shares. */
  public String home() {
    return site == null ? NO_SITE_PREFIX + id : site;
  }

  public boolean admin() {
    return role == KeyRole.ADMIN;
  }

  public boolean mayWrite(String source) {
    return admin() || (sendsReadings() && sources.contains(source));
  }

  public boolean mayUse(String service) {
    return admin() || (role != KeyRole.ISSUER && services.contains(service));
  }

  public boolean maySeeFrames(String source) {
    return admin() || frames.contains(source);
  }

  /** A grant of a type also covers its subtypes, because a query on the type returns them. */
  public boolean mayRead(String type, TypeCatalog catalog) {
    return admin()
        || (role == KeyRole.PARTNER && types.stream().anyMatch(grant -> catalog.isA(type, grant)));
  }

  public boolean mayRead(SubjectId other, TypeCatalog catalog) {
    return other.equals(subject) || mayRead(other.type(), catalog);
  }

  /** Whether the caller may correct, erase and purge the subject. */
  public boolean mayManage(SubjectId other) {
    return admin() || (sendsReadings() && manageSelf && other.equals(subject));
  }

  private boolean sendsReadings() {
    return role == KeyRole.DEVICE || role == KeyRole.AGENT;
  }
}
