package dev.tendril.agent.site;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tendril.model.Charter;
import dev.tendril.model.Json;
import java.security.GeneralSecurityException;
import java.security.PublicKey;
import java.security.Signature;
import java.util.Base64;

/**
 * A charter as the hub wrote it, so that a peer can pass it on but not forge it.
 *
 * @param signature by the site's authority, in Base64
 */
public record Signed(String json, String signature) {
  Charter charter() {
    return Json.TEXT.readValue(json, Charter.class);
  }

  boolean isBy(PublicKey authority) {
    try {
      Signature check = Signature.getInstance(Charter.SIGNING);
      check.initVerify(authority);
      check.update(json.getBytes(UTF_8));
      return check.verify(Base64.getDecoder().decode(signature));
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      return false;
    }
  }
}
