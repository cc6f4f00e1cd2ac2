package dev.tendril.xpath.balancing;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.tendril.model.NameRules;

/** Who or what chose the instance that owns a subtree. */
public enum OwnerChoice {
  /** Nobody: the instance created the hierarchy, or took over from one that stopped. */
  DEFAULT,
  ADMIN,
  /** The balancer, since the subtree was asked for often. */
  LOAD,
  /** The balancer, since the subtree's last owner was short of memory. */
  SIZE;

  @JsonValue
  @Override
  public String toString() {
    return NameRules.fold(name());
  }
}
