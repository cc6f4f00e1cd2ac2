package dev.tendril.model;

import com.fasterxml.jackson.annotation.JsonCreator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The holder of a key, with its grants.
 *
 * @param id the key's id, which is not secret
 * @param frames the sources whose camera frames it may ask for
 */
public record Caller(
    String id,
    String name,
    Role role,
    @Nullable SubjectId subject,
    @Nullable String site,
    List<String> sources,
    List<String> types,
    List<String> services,
    boolean manageSelf,
    List<String> frames) {

  @JsonCreator
  public Caller {
    frames = Objects.requireNonNullElse(frames, List.of());
  }

  /** One who may see no frames. */
  public Caller(
      String id,
      String name,
      Role role,
      @Nullable SubjectId subject,
      @Nullable String site,
      List<String> sources,
      List<String> types,
      List<String> services,
      boolean manageSelf) {
    this(id, name, role, subject, site, sources, types, services, manageSelf, List.of());
  }

  /** Opens the {@link #home} of a key that has no site. No real site's name has it. */
  public static final String ALONE = "~";

  /** The caller of a call from one service to another. */
  public static Caller service(String name) {
    return new Caller(name, name, Role.SERVICE, null, null, List.of(), List.of(), List.of(), false);
  }

  /** How {@link #owner} names a subject. */
  public static String ownerOf(SubjectId subject) {
    return Names.fold(subject.type()) + "/" + subject.id();
  }

  /** Who owns this caller's receptions and subscriptions: its subject, or else the key. */
  public String owner() {
    return subject == null ? "key:" + id : ownerOf(subject);
  }

  /** How the record names this caller. */
  public String label() {
    return subject == null ? name : subject.toString();
  }

  /** An agent's site. A key with none is a site of its own, where no other key works. */
  public String home() {
    return site == null ? ALONE + id : site;
  }

  public boolean admin() {
    return role == Role.ADMIN;
  }

  public boolean mayWrite(String source) {
    return admin() || (senses() && sources.contains(source));
  }

  public boolean mayUse(String service) {
    return admin() || (role != Role.ISSUER && services.contains(service));
  }

  public boolean maySeeFrames(String source) {
    return admin() || frames.contains(source);
  }

  /** A grant of a type covers its subtypes, as a query on it does. */
  public boolean mayRead(String type, Catalog catalog) {
    return admin()
        || (role == Role.PARTNER && types.stream().anyMatch(grant -> catalog.isA(type, grant)));
  }

  public boolean mayRead(SubjectId other, Catalog catalog) {
    return other.equals(subject) || mayRead(other.type(), catalog);
  }

  /** Whether the caller may correct, erase and purge the subject. */
  public boolean mayManage(SubjectId other) {
    return admin() || (senses() && manageSelf && other.equals(subject));
  }

  private boolean senses() {
    return role == Role.DEVICE || role == Role.AGENT;
  }
}
