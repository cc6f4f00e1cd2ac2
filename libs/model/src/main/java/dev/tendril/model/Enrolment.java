package dev.tendril.model;

import java.time.Instant;

/**
 * What an agent asks of its site's certificate authority. Its private key stays with it.
 *
 * @param url where the site's devices reach it
 * @param publicKey an EC key, as X.509 SubjectPublicKeyInfo in Base64
 */
public record Enrolment(String agent, String url, String publicKey) {
  /**
   * The answer. Certificates are DER, in Base64.
   *
   * @param certificate names the agent as its CN, and the id of the agent's key as its OU
   * @param issued by the hub's clock
   */
  public record Granted(String certificate, String authority, Instant issued) {}
}
